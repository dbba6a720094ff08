package relations

import (
	"math"
	"strconv"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/figure"
	"galaxynet/src/formats/table"
)

const binsName, fitsName, trendsName = "relations.csv", "relations-fits.csv", "relations-evolution.csv"

var relationNames = [relationCount]string{"stellar_share", "efficiency"}

func ends(band *[2]float64) (low, high float64) {
	if band == nil {
		return math.NaN(), math.NaN()
	}
	return band[0], band[1]
}

// columns are the value, its error, the ends of the band, and why there is no value.
func (e *Estimate) columns(gap string) []string {
	if e == nil {
		return []string{"", "", "", "", gap}
	}
	low, high := ends(e.Band)
	return append(table.Numbers(e.Value, e.Error, low, high), "")
}

func (r *Results) write(j *job.Job, figures []figure.Named) error {
	estimate := []string{"value", "error", "ensemble_low", "ensemble_high", "gap"}
	bins := [][]string{{"relation", "z", "log_peak_mass", "log_median", "error", "log_p16", "log_p84", "ensemble_low", "ensemble_high", "galaxies", "fitted"}}
	fits, trends := [][]string{append([]string{"relation", "z", "parameter"}, estimate...)}, [][]string{append([]string{"relation", "parameter", "term"}, estimate...)}
	for kind, relation := range r.relations() {
		name := relationNames[kind]
		for _, f := range relation.Fits {
			for _, b := range f.bins {
				low, high := ends(b.band)
				row := append([]string{name}, table.Numbers(f.Redshift, b.x, b.y, b.sigma, b.low, b.high, low, high)...)
				bins = append(bins, append(row, strconv.FormatInt(b.galaxies, 10), strconv.FormatBool(b.fitted)))
			}
			gap := f.Gap
			if gap == "" {
				gap = "unconstrained"
			}
			for _, p := range Parameters {
				fits = append(fits, append([]string{name, table.Number(f.Redshift), p}, f.Parameters[p].columns(gap)...))
			}
		}
		for _, p := range Parameters {
			t := relation.Trends[p]
			if t == nil {
				t = new(Trend)
			}
			const gap = "constrained at too few redshifts"
			trends = append(trends, append([]string{name, p, "today"}, t.Today.columns(gap)...), append([]string{name, p, "slope"}, t.Slope.columns(gap)...))
			if t.Break != nil {
				trends = append(trends, append([]string{name, p, "break_z"}, t.Break.columns("")...))
			}
		}
	}
	for i, name := range []string{binsName, fitsName, trendsName} {
		if err := j.Write(name, func() ([]byte, error) { return table.CSV([][][]string{bins, fits, trends}[i]) }); err != nil {
			return err
		}
	}
	for _, f := range figures {
		r.Figures = append(r.Figures, f.Stem)
	}
	_, err := figure.Write(j, figures...)
	return err
}
