package catalogue

import (
	"regexp"
	"strings"
)

var globCharacters = regexp.MustCompile(`[*?[\\]`)

// Literal is the value of HaloFiles that names just these files.
func Literal(paths []string) string {
	var globs []string
	for _, path := range paths {
		globs = append(globs, strings.ReplaceAll(globCharacters.ReplaceAllString(path, `\$0`), ",", "?")) // which would end it
	}
	return strings.Join(globs, ",")
}
