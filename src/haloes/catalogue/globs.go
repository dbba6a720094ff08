package catalogue

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Expand lists the files that match comma-separated globs, the value of the named key.
func Expand(key, value string) (paths []string, err error) {
	globs := strings.Split(value, ",")
	if matches, _ := filepath.Glob(value); matches != nil {
		globs = []string{value} // the comma belongs to a name
	}
	for _, glob := range globs {
		matches, err := matchGlob(strings.TrimSpace(glob))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		for _, path := range matches {
			paths = append(paths, filepath.Clean(path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// matchGlob takes a glob for a plain name if there is a file of that name.
func matchGlob(glob string) ([]string, error) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(glob, "~/") {
		glob = home + glob[1:] // the quotes around a glob keep the shell from doing this
	}
	if info, err := os.Stat(glob); err == nil {
		if info.IsDir() {
			return nil, fmt.Errorf("%s is a folder; name its files, as in '%s'", glob, filepath.Join(glob, "*"))
		}
		return []string{glob}, nil
	}
	matches, err := filepath.Glob(glob)
	if err != nil || len(matches) == 0 {
		return nil, fmt.Errorf("no file matches %q", glob)
	}
	return matches, nil
}

var globCharacters = regexp.MustCompile(`[*?[\\]`)

// Literal is the value of HaloFiles that names just these files.
func Literal(paths []string) string {
	var globs []string
	for _, path := range paths {
		globs = append(globs, strings.ReplaceAll(globCharacters.ReplaceAllString(path, `\$0`), ",", "?")) // a comma would end the glob
	}
	return strings.Join(globs, ",")
}
