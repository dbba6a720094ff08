package checkpoint

import (
	"maps"
	"slices"
)

// Settings names all that a run's result depends on. It holds the values used, defaults included, so that a run is not
// resumed by a release whose default differs.
type Settings map[string]string

// The two ways in which settings describe input files. Sizes and times count only in a checkpoint that lacks the content.
const (
	FilesByContent = "the files' content"
	FilesByTime    = "the files"
)

// value is the one that is stated, or else the one that is implied.
func (s Settings) value(name string) string {
	if stated, found := s[name]; found {
		return stated
	}
	return implied[name]
}

// Differences lists the names whose values differ between a checkpoint's settings and another run's.
func (s Settings) Differences(other Settings) (names []string) {
	ignored := FilesByContent
	if s[FilesByContent] != "" {
		ignored = FilesByTime
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(s)), slices.Collect(maps.Keys(other))) {
		if name != ignored && s.value(name) != other.value(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
