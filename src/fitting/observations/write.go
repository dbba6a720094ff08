package observations

import (
	"fmt"
	"strings"
)

// Format is the file for the blocks of one statistic, under a line of comment, with the h that
// they were measured at.
func Format(s Statistic, blocks []Block, h float64, comment string) string {
	var file strings.Builder
	line := func(start string, numbers []float64, end string) {
		words := []string{start}
		for _, x := range numbers {
			words = append(words, fmt.Sprintf("%.7g", x))
		}
		file.WriteString(strings.TrimSpace(strings.Join(append(words, end), " ")) + "\n")
	}
	// EMERGE expects exactly one line of comment here, and for wp another after the redshift.
	traits := s.Traits()
	columns := fmt.Sprintf("Header: N %s source. Rows: %s", strings.Join(s.headerNames(), " "), strings.Join(traits.columns, " "))
	if traits.Axis == ByRadius {
		fmt.Fprintf(&file, "# %s\n%g\n# %s\n", comment, blocks[0].Points[0].Redshift, columns)
	} else {
		fmt.Fprintf(&file, "# %s %s\n", comment, columns)
	}
	for _, b := range blocks {
		var limits []float64
		if traits.inRedshiftBins {
			limits = []float64{b.RedshiftLow, b.RedshiftHigh}
		} else if traits.Axis == ByRadius {
			limits = []float64{b.MassLow, b.MassHigh, b.PiMax}
		}
		const chabrier = 0 // the offset of the IMF
		line(fmt.Sprint("# ", len(b.Points)), append(limits, chabrier, h), b.Source)
		for _, p := range b.Points {
			line("", append(s.Definition().row(p), p.Weight), "")
		}
	}
	return file.String() + "END\n"
}
