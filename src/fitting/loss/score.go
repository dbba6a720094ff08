package loss

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/formats/table"
)

// Score is the loss of each statistic.
type Score [obs.Statistics]float64

// Score is that of some model values against the observations.
func (c *Cells) Score(model []float64) Score { return c.Target().Score(model) }

// Total is the loss.
func (s Score) Total() (total float64) {
	for _, part := range s {
		total += part
	}
	return total
}

// MarshalJSON writes the total and each statistic by name. JSON has no infinity, so that is
// written as a number too large for a float64, which Python and JavaScript read as one.
func (s Score) MarshalJSON() ([]byte, error) {
	number := func(x float64) string {
		return strings.Replace(strconv.FormatFloat(x, 'g', -1, 64), "+Inf", "1e999", 1)
	}
	text := `{"total":` + number(s.Total())
	for statistic, part := range s {
		text += fmt.Sprintf(`,"%v":%s`, obs.Statistic(statistic), number(part))
	}
	return []byte(text + "}"), nil
}

// Description is all that the cells take from the observations, to ten digits.
func (c *Cells) Description() []byte {
	text := fmt.Appendf(nil, "%.10g", c.samples)
	for _, cell := range c.List {
		text = fmt.Appendf(text, "%v %.10g", cell.Statistic, cell.points)
	}
	return text
}

// CSV has a row for each cell.
func (c *Cells) CSV(model []float64) ([]byte, error) {
	return c.table([]string{"observed", "sigma", "model"}, func(i int) []float64 {
		return []float64{c.List[i].Observed, c.List[i].Sigma, model[i]}
	})
}

// BandCSV has a row for each cell, with the ends of a band around the model.
func (c *Cells) BandCSV(model, halfWidth []float64) ([]byte, error) {
	return c.table([]string{"low", "high"}, func(i int) []float64 { return []float64{model[i] - halfWidth[i], model[i] + halfWidth[i]} })
}

func (c *Cells) table(names []string, columns func(cell int) []float64) ([]byte, error) {
	rows := [][]string{append([]string{"statistic", "z", "log_mass", "rp"}, names...)}
	for i, cell := range c.List {
		row := []string{cell.Statistic.String()}
		for _, value := range append([]float64{cell.Redshift, cell.LogMass, cell.Radius}, columns(i)...) {
			text := strconv.FormatFloat(value, 'g', -1, 64)
			if math.IsNaN(value) { // it does not apply
				text = ""
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	return table.CSV(rows)
}
