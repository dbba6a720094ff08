package catalogue

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// EMERGE names the parts of snapshot 50 galaxies.S50.0.h5, galaxies.S50.1.h5 and so on, or
// galaxies.S50.0 as text.
var (
	partName   = regexp.MustCompile(`^(.*)\.(0|[1-9]\d{0,5})((?:\.[A-Za-z]\w*)*)$`)
	emergeStem = regexp.MustCompile(`\.S\d+$`)
)

type part struct {
	stem, suffix string
	number       int // -1 for a name without one
}

func (f *file) part() part {
	match := partName.FindStringSubmatch(f.path)
	if match == nil {
		return part{stem: f.path, number: -1}
	}
	number, _ := strconv.Atoi(match[2]) // the pattern admits only digits
	return part{stem: match[1], suffix: match[3], number: number}
}

func (p part) path(number int) string { return fmt.Sprintf("%s.%d%s", p.stem, number, p.suffix) }

// checkParts puts each snapshot's files in order, and refuses any that are not one whole set.
// No header says how many parts there are, so the last is missed only if it lies beside the
// others, or if another snapshot in its folder has it.
func checkParts(snapshots []*Snapshot) error {
	mostParts := map[string]int{} // by folder
	for _, s := range snapshots {
		slices.SortFunc(s.files, func(a, b *file) int { return a.part().number - b.part().number })
		first := s.files[0]
		for _, f := range s.files[1:] {
			if f.path != first.part().path(f.part().number) || f.countsRows != first.countsRows {
				return fmt.Errorf("%s and %s both hold z = %g, but are not parts of one set (NAME.0.h5, NAME.1.h5 and so on)",
					first.path, f.path, s.Redshift())
			}
		}
		mostParts[filepath.Dir(first.path)] = max(mostParts[filepath.Dir(first.path)], len(s.files))
	}
	for _, s := range snapshots {
		p := s.files[0].part()
		if len(s.files) == 1 && (p.number < 0 || !emergeStem.MatchString(p.stem)) {
			continue
		}
		missing := 0
		for missing < len(s.files) && s.files[missing].part().number == missing {
			missing++
		}
		_, absent := os.Stat(p.path(missing))
		if missing < mostParts[filepath.Dir(p.stem)] || absent == nil {
			return fmt.Errorf("part of the box is missing at z = %g: HaloFiles gives %s but not %s",
				s.Redshift(), s.files[0].path, p.path(missing))
		}
	}
	return nil
}
