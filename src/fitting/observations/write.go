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
	columns := fmt.Sprintf("Header: N %s source. Rows: %s", strings.Join(formats[s].header, " "), strings.Join(formats[s].row, " "))
	if s == WP {
		fmt.Fprintf(&file, "# %s\n%g\n# %s\n", comment, blocks[0].Points[0].Redshift, columns)
	} else {
		fmt.Fprintf(&file, "# %s %s\n", comment, columns)
	}
	for _, b := range blocks {
		limits := [Statistics][]float64{
			SMF: {b.RedshiftLow, b.RedshiftHigh}, FQ: {b.RedshiftLow, b.RedshiftHigh}, WP: {b.MassLow, b.MassHigh, b.PiMax},
		}[s]
		line(fmt.Sprint("# ", len(b.Points)), append(limits, 0, h), b.Source)
		for _, p := range b.Points {
			line("", [Statistics][]float64{
				SMF:   {p.LogMass, p.Value, p.Value + p.Sigma, p.Value - p.Sigma, p.Weight},
				FQ:    {p.LogMass, p.Value, p.Sigma, p.Weight},
				SSFR:  {p.Redshift, p.LogMass, p.Value, p.Sigma, p.Sigma, p.Weight},
				CSFRD: {p.Redshift, p.Value, p.Sigma, p.Sigma, p.Weight},
				WP:    {p.Radius, p.Value, p.Sigma, p.Weight},
			}[s], "")
		}
	}
	return file.String() + "END\n"
}
