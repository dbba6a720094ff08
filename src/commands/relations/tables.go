package relations

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"galaxynet/src/fitting/census"
	"galaxynet/src/galaxies/powerlaw"

	"galaxynet/src/commands/job"
	"galaxynet/src/formats/table"
)

const binsName, fitsName, trendsName = "relations.csv", "relations-fits.csv", "relations-evolution.csv"

var relationNames = [census.Relations]string{"stellar_share", "efficiency"}

func ends(band *[2]float64) (low, high float64) {
	if band == nil {
		return math.NaN(), math.NaN()
	}
	return band[0], band[1]
}

var (
	binColumns = []string{
		"relation", "z", "log_peak_mass", "log_median", "error", "log_p16", "log_p84",
		"ensemble_low", "ensemble_high", "galaxies", "fitted",
	}
	estimateColumns = []string{"value", "error", "ensemble_low", "ensemble_high", "gap"}
)

// estimateRow has some leading columns, and then the estimateColumns. The gap says why there is no estimate.
func estimateRow(e *powerlaw.Estimate, gap string, leading ...string) []string {
	if e == nil {
		return append(leading, "", "", "", "", gap)
	}
	low, high := ends(e.Band)
	return slices.Concat(leading, table.Numbers(e.Value, e.Error, low, high), []string{""})
}

func binRows(relation string, f *census.Fit) (rows [][]string) {
	for _, b := range f.Bins {
		low, high := ends(b.Band)
		row := append([]string{relation}, table.Numbers(f.Redshift, b.X, b.Y, b.Sigma, b.Low, b.High, low, high)...)
		rows = append(rows, append(row, strconv.FormatInt(b.Galaxies, 10), strconv.FormatBool(b.Fitted)))
	}
	return rows
}

func fitRows(relation string, f *census.Fit) (rows [][]string) {
	for _, name := range powerlaw.Names {
		rows = append(rows, estimateRow(f.Parameters[name], cmp.Or(f.Gap, "unconstrained"), relation, table.Number(f.Redshift), name))
	}
	return rows
}

func trendRows(relation string, trends map[string]*powerlaw.Trend) (rows [][]string) {
	const gap = "constrained at too few redshifts"
	for _, name := range powerlaw.Names {
		t := cmp.Or(trends[name], new(powerlaw.Trend))
		rows = append(rows, estimateRow(t.Today, gap, relation, name, "today"), estimateRow(t.Slope, gap, relation, name, "slope"))
		if t.Break != nil {
			rows = append(rows, estimateRow(t.Break, "", relation, name, "break_z"))
		}
	}
	return rows
}

func (r *Results) writeTables(j *job.Job) error {
	bins := [][]string{binColumns}
	fits := [][]string{append([]string{"relation", "z", "parameter"}, estimateColumns...)}
	trends := [][]string{append([]string{"relation", "parameter", "term"}, estimateColumns...)}
	for kind, relation := range r.relations() {
		name := relationNames[kind]
		for _, f := range relation.Fits {
			bins = append(bins, binRows(name, f)...)
			fits = append(fits, fitRows(name, f)...)
		}
		trends = append(trends, trendRows(name, relation.Trends)...)
	}
	if err := j.WriteTable(binsName, bins); err != nil {
		return err
	}
	if err := j.WriteTable(fitsName, fits); err != nil {
		return err
	}
	return j.WriteTable(trendsName, trends)
}
