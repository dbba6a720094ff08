package cluster

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"galaxynet/src/clustering/correlation"
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
)

func printSample(j *job.Job, rows []correlation.Row) {
	count := rows[0]
	line := fmt.Sprintf("z = %g, log mass %g to %g: %.0f galaxies", count.Redshift, count.MassLow, count.MassHigh, count.Value)
	for _, r := range rows {
		if (r.Statistic == correlation.Bias || r.Statistic == correlation.ZeroCrossingS) && !math.IsNaN(r.Value+r.Error) {
			line += fmt.Sprintf(", %s %.2f +- %.2f", r.Statistic, r.Value, r.Error)
		}
	}
	j.Printf("%s", line)
}

func printCosmicVariances(j *job.Job, rows []correlation.Row) {
	for _, r := range rows {
		if r.Statistic != correlation.CosmicVariance {
			continue
		}
		value := fmt.Sprintf("%.3g", r.Value)
		if math.IsNaN(r.Value) {
			value = "no bias was measured there"
		}
		j.Printf("Cosmic variance at log mass %g to %g: %s", r.MassLow, r.MassHigh, value)
	}
}

// csv leaves empty what does not apply, and has nan for what could not be measured.
func csv(rows []correlation.Row) ([]byte, error) {
	lines := [][]string{{"statistic", "z", "mass_low", "mass_high", "sample", "low", "high", "value", "error"}}
	for _, r := range rows {
		lines = append(lines, []string{
			r.Statistic, number(r.Redshift), number(r.MassLow), number(r.MassHigh), cmp.Or(r.Sample, "all"),
			number(r.Low), number(r.High), cmp.Or(number(r.Value), "nan"), cmp.Or(number(r.Error), "nan"),
		})
	}
	return table.CSV(lines)
}

// number is table.Number with more digits.
func number(x float64) string {
	const digits = 10
	if table.Number(x) == "" {
		return ""
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}
