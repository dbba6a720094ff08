package testkit

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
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
	Check(t, fs.WalkDir(os.DirFS(".."), ".", func(file string, _ fs.DirEntry, err error) error {
		own, _, _ := strings.Cut(file, "/")
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || own == "testkit" {
			return err
		}
		if layerOf(own) < 0 || !strings.Contains(page, "`"+own+"/`") {
			t.Errorf("%s lies in no layer that this test and docs/architecture.md know", file)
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
