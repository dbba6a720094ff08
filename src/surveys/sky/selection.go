package sky

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/formats/mangle"
	"galaxynet/src/formats/params"
	"galaxynet/src/formats/table"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/cosmology"
)

// Selection is which galaxies a survey holds. Its distances are those of the fiducial cosmology.
type Selection struct {
	params.Selection
	cosmology.Distances
	Files  []string // that describe it
	Vetoes []string // the files of VetoFiles

	mask   *mangle.Mask
	vetoes []*mangle.Mask
	shells []shell // from DensityFile, within RedshiftRange
}

// shell is a bin of redshift with its number density.
type shell struct{ low, high, density float64 }

// NewSelection reads the files of a survey whose RedshiftRange is given.
func NewSelection(keys params.Selection) (s *Selection, err error) {
	switch ends, edges := keys.RedshiftRange, keys.VoidRedshiftBins; {
	case len(ends) != 2 || ends[0] >= ends[1]:
		return nil, errors.New("a survey needs RedshiftRange: two redshifts, the lower first")
	case keys.FootprintNside&(keys.FootprintNside-1) != 0:
		return nil, errors.New("the key FootprintNside must be a power of 2")
	case len(edges) > 1 && (edges[1] <= ends[0] || edges[len(edges)-2] >= ends[1]):
		return nil, fmt.Errorf("the key VoidRedshiftBins has a bin outside RedshiftRange, %g to %g", ends[0], ends[1])
	}
	fiducial := cosmology.Cosmology{H: 1, OmegaMatter: keys.FiducialOmega0, OmegaLambda: 1 - keys.FiducialOmega0}
	s = &Selection{Selection: keys, Distances: fiducial.Distances(keys.RedshiftRange[1]), mask: mangle.WholeSky()}
	if keys.VetoFiles != "" {
		if s.Vetoes, err = catalogue.Expand("VetoFiles", keys.VetoFiles); err != nil {
			return nil, err
		}
	}
	for _, path := range s.Vetoes {
		veto, err := mangle.Read(path)
		if err != nil {
			return nil, err
		}
		s.vetoes = append(s.vetoes, veto)
	}
	s.Files = slices.Concat(s.Vetoes, []string{keys.MaskFile, keys.DensityFile, keys.RandomFile})
	if keys.MaskFile != "" {
		s.mask, err = mangle.Read(keys.MaskFile)
	}
	if err == nil && keys.DensityFile != "" {
		err = s.readShells()
	}
	return s, err
}

func (s *Selection) readShells() error {
	t, err := table.OpenNumbers(s.DensityFile, "zlow", "zhigh", "nbar")
	if err != nil {
		return err
	}
	low, high, density := t.Column("zlow"), t.Column("zhigh"), t.Column("nbar")
	// The last name in BOSS's files is "total weighted gals", which counts as three.
	if values := len(textfile.Fields(t.FirstRow.Text)); density.Index == low.Index+2 && density.Index < values && values < len(t.Names) {
		t.Names = t.Names[:values]
	}
	var all []shell
	if err := table.Read(t, table.Range{To: t.Size}, 1, func(row *table.Scanner, b *shell) {
		*b = (shell{within(row, &low, 0, 100), within(row, &high, 0, 100), within(row, &density, 0, 100)})
		if b.high <= b.low {
			row.Reject(&high, "above zlow")
		}
	}, func(b *table.Batch[shell]) error {
		all = append(all, b.Rows...)
		return nil
	}); err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b shell) int { return cmp.Compare(a.low, b.low) })
	const rounding = 1e-6
	reached, end := s.RedshiftRange[0], s.RedshiftRange[1]
	for _, b := range all {
		if b.high <= s.RedshiftRange[0]+rounding || b.low >= end-rounding || b.low > reached+rounding {
			continue
		}
		if s.shells != nil && b.low < reached-rounding {
			return fmt.Errorf("%s has bins that overlap at z = %g", s.DensityFile, b.low)
		}
		s.shells = append(s.shells, shell{reached, min(b.high, end), b.density})
		reached = b.high
	}
	if reached < end-rounding {
		return fmt.Errorf("%s has no bin just above z = %g, which RedshiftRange needs", s.DensityFile, reached)
	}
	if !slices.ContainsFunc(s.shells, func(b shell) bool { return b.density > 0 }) {
		return fmt.Errorf("%s has no galaxies within RedshiftRange", s.DensityFile)
	}
	return nil
}

// shellAt finds the shell of a redshift within the range.
func (s *Selection) shellAt(redshift float64) int {
	return sort.Search(len(s.shells)-1, func(i int) bool { return redshift < s.shells[i].high })
}

// volume is that between two redshifts, per steradian.
func (s *Selection) volume(low, high float64) float64 {
	return (math.Pow(s.Distance(high), 3) - math.Pow(s.Distance(low), 3)) / 3
}

func (s *Selection) inRange(redshift float64) bool {
	return s.RedshiftRange[0] <= redshift && redshift <= s.RedshiftRange[1]
}

func (s *Selection) inMask(unit r3.Vec) bool {
	if weight, _ := s.mask.Weight(unit); weight == 0 {
		return false
	}
	return !slices.ContainsFunc(s.vetoes, func(veto *mangle.Mask) bool {
		_, found := veto.Weight(unit)
		return found
	})
}

// Keep leaves the objects that lie in the survey and have a weight.
func (s *Selection) Keep(objects []Object) []Object {
	return slices.DeleteFunc(objects, func(o Object) bool { return o.Weight == 0 || !s.inRange(o.Redshift) || !s.inMask(o.Direction) })
}
