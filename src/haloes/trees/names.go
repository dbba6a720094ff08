package trees

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"galaxynet/src/haloes/catalogue"
)

// Expand lists the files that TreefileName names. As in EMERGE, NAME may stand for NAME.0, NAME.1
// and so on.
func Expand(value string) ([]string, error) {
	paths, err := catalogue.Expand("TreefileName", value)
	if err == nil {
		return paths, nil
	}
	entries, _ := os.ReadDir(filepath.Dir(value)) // without any, the first error stands
	for _, entry := range entries {
		if suffix, found := strings.CutPrefix(entry.Name(), filepath.Base(value)+"."); found {
			if _, notNumber := strconv.ParseUint(suffix, 10, 31); notNumber == nil {
				paths = append(paths, fmt.Sprintf("%s.%d", value, len(paths))) // a gap fails when it is opened
			}
		}
	}
	if len(paths) == 0 {
		return nil, err
	}
	return paths, nil
}
