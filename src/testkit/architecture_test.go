package testkit

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers are the folders of src, from the top. A package imports only from its own folder and from lower layers.
var layers = [][]string{
	{"cmd"}, {"commands"}, {"fitting", "surveys"}, {"galaxies", "clustering"}, {"haloes"}, {"numerics", "formats"}, {"machine"},
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, folder) })
}

func TestImportsRunDownTheLayers(t *testing.T) {
	page := Text("../../docs/architecture.md")
	for _, folder := range slices.Concat(layers...) {
		if !strings.Contains(page, "`"+folder+"/`") {
			t.Errorf("docs/architecture.md lacks %s", folder)
		}
	}
	Check(t, fs.WalkDir(os.DirFS(".."), ".", func(file string, _ fs.DirEntry, err error) error {
		own, _, _ := strings.Cut(file, "/")
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || own == "testkit" {
			return err
		}
		if layerOf(own) < 0 {
			t.Errorf("%s lies in no layer", file)
		}
		for _, spec := range Must(parser.ParseFile(token.NewFileSet(), "../"+file, nil, parser.ImportsOnly)).Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "galaxynet/src/")
			other, _, _ := strings.Cut(imported, "/")
			if ours && other != own && layerOf(other) <= layerOf(own) {
				t.Errorf("%s imports %s, which is neither in its folder nor in a lower layer", file, imported)
			}
		}
		return nil
	}))
}

func TestANetworkLinksNoLibraryOfC(t *testing.T) {
	command := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if .CgoFiles}}{{.ImportPath}}{{end}}",
		"../galaxies/network")
	if bindings := strings.TrimSpace(string(Must(command.Output()))); bindings != "" {
		t.Error("it needs", bindings)
	}
}
