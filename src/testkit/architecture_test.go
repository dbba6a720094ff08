package testkit

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

func TestImportsRunDownTheTableOfLayers(t *testing.T) {
	table, _, _ := strings.Cut(Text("../../docs/architecture.md"), "\n## ")
	layers, name := map[string]int{}, regexp.MustCompile("`([^`]+)`")
	for number, line := range strings.Split(table, "\n") {
		for _, match := range name.FindAllStringSubmatch(line, -1) {
			if strings.HasPrefix(line, "|") {
				layers[match[1]] = number
			}
		}
	}
	src := os.DirFS("..")
	for _, file := range append(Must(fs.Glob(src, "*/*.go")), Must(fs.Glob(src, "cmd/*/*.go"))...) {
		own := path.Dir(file)
		if strings.HasSuffix(file, "_test.go") || own == "testkit" {
			continue
		}
		if layers[own] == 0 {
			t.Errorf("docs/architecture.md lacks %s", own)
		}
		for _, spec := range Must(parser.ParseFile(token.NewFileSet(), "../"+file, nil, parser.ImportsOnly)).Imports {
			if other, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "galaxynet/src/"); ours && layers[other] < layers[own] {
				t.Errorf("%s imports %s, which is not in its layer or below", file, other)
			}
		}
	}
}
