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
// galaxies.S50.0 as text. Rockstar names them halos_50.0.ascii and so on.
var (
	partName  = regexp.MustCompile(`^(.*)\.(0|[1-9]\d{0,5})((?:\.[A-Za-z]\w*)*)$`)
	stemOfSet = regexp.MustCompile(`(\.S|halos_)\d+$`)
)

type part struct {
	stem, suffix string
	number       int // -1 for a name without one
}

func (f *file) part() part {
	match := partName.FindStringSubmatch(f.Path)
	if match == nil {
		return part{stem: f.Path, number: -1}
	}
	number, _ := strconv.Atoi(match[2]) // the pattern admits only digits
	return part{stem: match[1], suffix: match[3], number: number}
}

func (p part) path(number int) string { return fmt.Sprintf("%s.%d%s", p.stem, number, p.suffix) }

func notParts(a, b *file, s *Snapshot) error {
	return fmt.Errorf("%s and %s both hold z = %g, but are not parts of one set (NAME.0.h5, NAME.1.h5 and so on, or the like for text)",
		a.Path, b.Path, s.Redshift())
}

// checkOneSet puts a snapshot's files in order, and refuses any that are not parts of one set.
func (s *Snapshot) checkOneSet() error {
	slices.SortFunc(s.files, func(a, b *file) int { return a.part().number - b.part().number })
	first := s.files[0]
	for _, f := range s.files[1:] {
		if f.Path != first.part().path(f.part().number) || f.countsRows != first.countsRows {
			return notParts(first, f, s)
		}
	}
	return nil
}

// checkParts refuses two sets at one redshift, and a set that is not whole.
// No header says how many parts there are, so the last is missed only if it lies beside the
// others, or if another snapshot in its folder has it.
func checkParts(snapshots []*Snapshot) error {
	mostParts := map[string]int{} // by folder
	for i, s := range snapshots {
		if i > 0 && s.Redshift() == snapshots[i-1].Redshift() {
			return notParts(snapshots[i-1].files[0], s.files[0], s)
		}
		if first := s.files[0]; !first.mixed {
			mostParts[filepath.Dir(first.Path)] = max(mostParts[filepath.Dir(first.Path)], len(s.files))
		}
	}
	for _, s := range snapshots {
		p := s.files[0].part()
		if s.files[0].mixed || len(s.files) == 1 && (p.number < 0 || !stemOfSet.MatchString(p.stem)) {
			continue
		}
		missing := 0
		for missing < len(s.files) && s.files[missing].part().number == missing {
			missing++
		}
		_, absent := os.Stat(p.path(missing))
		if missing < mostParts[filepath.Dir(p.stem)] || absent == nil {
			return fmt.Errorf("part of the box is missing at z = %g: HaloFiles gives %s but not %s",
				s.Redshift(), s.files[0].Path, p.path(missing))
		}
	}
	return nil
}
