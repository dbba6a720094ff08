package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/published"
)

// mostMassBins keeps figure 21 to a page.
const mostMassBins = 8

func massName(rows []record) string {
	return fmt.Sprintf("%.4g to %.4g", rows[0].numbers["mass_low"], rows[0].numbers["mass_high"])
}

// byMass splits rows by their bins of stellar mass, rising.
func byMass(rows []record) (bins [][]record) {
	for _, low := range distinct(rows, "mass_low") {
		bins = append(bins, with(rows, "mass_low", low))
	}
	return bins
}

func statistic(rows []record, name string) []record { return where(rows, "statistic", name) }

func (r *report) clustering() {
	r.begin("Clustering")
	rows := r.records("cluster", "cluster.csv", "statistic sample", "z mass_low mass_high low high value error")
	bins := byMass(rows)
	for _, part := range []struct {
		statistic, heading string
		add                func(bins [][]record, redshifts []float64)
	}{{"xi_s", "Figure 19", r.acoustic}, {"bias", "Figure 20 and table 6", r.bias}, {"wp", "Figure 21", r.projected}} {
		if redshifts := distinct(statistic(rows, part.statistic), "z"); redshifts == nil || bins == nil {
			r.lacks(part.heading, "populate, and then cluster")
		} else {
			part.add(bins, redshifts)
		}
	}
}

// function is a correlation function times a power of the separation, and its band of errors. It is nil if it is undefined.
func function(name string, colour color.Color, rows []record, power float64) []figure.Series {
	line, band, defined := figure.Series{Name: name, Colour: colour}, figure.Series{Kind: figure.Band, Colour: colour}, false
	for _, row := range rows {
		n := row.numbers
		x := (n["low"] + n["high"]) / 2
		factor := math.Pow(x, power)
		line.Add(x, factor*n["value"])
		low := n["value"] - n["error"]
		if power == 0 { // which is drawn as a logarithm
			low = max(low, n["value"]/1000)
		}
		band.AddRange(x, factor*n["value"], factor*low, factor*(n["value"]+n["error"]))
		defined = defined || !math.IsNaN(n["value"])
	}
	if !defined {
		return nil
	}
	return []figure.Series{band, line}
}

func (r *report) acoustic(bins [][]record, redshifts []float64) {
	f := figure.Figure{Title: "Correlation functions in redshift space", Columns: 3}
	for _, z := range figure.FiveRedshifts(redshifts) {
		panel := figure.Panel{Title: fmt.Sprint("z = ", z), X: figure.Axis{Label: "s [Mpc/h]"},
			Y: figure.Axis{Label: "s^{2} ξ(s) [(Mpc/h)^{2}]"}}
		var matter []figure.Series
		for i, bin := range bins {
			own := with(bin, "z", z)
			if count := statistic(own, "galaxies"); len(count) > 0 && count[0].numbers["value"] >= fewestGalaxies {
				panel.Series = append(panel.Series,
					function("log m_{∗} "+massName(bin), figure.Ranked(i, len(bins)), statistic(own, "xi_s"), 2)...)
			}
			if linear := function("Matter: linear, real space", figure.Black, statistic(own, "xi_matter"), 2); linear != nil {
				matter = linear[1:]
			}
		}
		if panel.Series == nil {
			panel.Gap = tooFew
		}
		panel.Series = append(panel.Series, matter...)
		f.Panels = append(f.Panels, panel)
	}
	t := &pageTable{Header: []string{"z", "log stellar mass", "BAO peak [Mpc/h]", "Zero crossing [Mpc/h]", "Paper"}}
	for _, z := range redshifts {
		for _, bin := range bins {
			peak, zero := statistic(with(bin, "z", z), "bao_peak_s"), statistic(with(bin, "z", z), "zero_crossing_s")
			if len(peak) > 0 && len(zero) > 0 {
				t.add(fmt.Sprint(z), massName(bin), measured(peak), measured(zero), fmt.Sprint(published.ZeroCrossing))
			}
		}
	}
	caption := fmt.Sprintf("The monopole in each bin of stellar mass with %d galaxies or more, with jackknife errors.", fewestGalaxies)
	if t.Rows == nil {
		caption += " These separations do not reach the baryon acoustic peak, which takes a box of some Gpc."
	}
	r.draw("cluster", "fig19-bao", "Figure 19", caption, f)
	if t.Rows != nil {
		r.add(item{Table: t, Text: "The acoustic scales in redshift space."})
	}
}

// fewestGalaxies is the least sample whose correlation function is drawn.
const fewestGalaxies = 100

var tooFew = fmt.Sprintf("fewer than %d galaxies", fewestGalaxies)

func measured(rows []record) string {
	if len(rows) == 0 {
		return "too few redshifts"
	}
	if math.IsNaN(rows[0].numbers["error"]) {
		return "unconstrained"
	}
	return withError(rows[0].numbers["value"], rows[0].numbers["error"])
}

func (r *report) bias(bins [][]record, redshifts []float64) {
	panel := figure.Panel{X: figure.Axis{Label: figure.Redshift}, Y: figure.Axis{Label: "Linear bias b"}}
	curve := func(name string, colour color.Color, b [3]float64, from, to float64) figure.Series {
		return figure.Curve(name, colour, from, to, func(z float64) float64 { return b[0]*math.Pow(1+z, b[1]) + b[2] })
	}
	for _, row := range published.Table6 {
		s := curve(published.Citation+": six masses", figure.Pale, row.Values, 0, max(1, min(4, slices.Max(redshifts))))
		s.Kind = figure.Dashed
		panel.Series = append(panel.Series, s)
	}
	t := &pageTable{Header: []string{"log stellar mass", "b₀", "b₁", "b₂", "Paper's row", "b₀", "b₁", "b₂"}}
	for i := range max(len(bins), len(published.Table6)) {
		row := slices.Repeat([]string{"–"}, len(t.Header))
		if i < len(bins) {
			points := figure.Series{Name: "log m_{∗} " + massName(bins[i]), Kind: figure.Points, Colour: figure.Ranked(i, len(bins))}
			b := [3]float64{nan, nan, nan}
			for _, bias := range statistic(bins[i], "bias") {
				if value, sigma := bias.numbers["value"], bias.numbers["error"]; !math.IsNaN(value) {
					points.AddRange(bias.numbers["z"], value, value-sigma, value+sigma)
					panel.Y.Max = max(panel.Y.Max, 1.15*value)
				}
			}
			row[0] = massName(bins[i])
			for k := range b {
				term := statistic(bins[i], fmt.Sprint("bias_b", k))
				row[1+k] = measured(term)
				if len(term) > 0 {
					b[k] = term[0].numbers["value"]
				}
			}
			if points.X != nil {
				panel.Series = append(panel.Series, curve("", points.Colour, b, slices.Min(points.X), slices.Max(points.X)), points)
			}
		}
		for k := 0; k < 3 && i < len(published.Table6); k++ {
			row[4] = fmt.Sprint(i + 1)
			row[5+k] = fixed(published.Table6[i].Values[k], 2) + " ± " + fixed(published.Table6[i].Errors[k], 2)
		}
		t.add(row...)
	}
	if panel.Y.Max == 0 {
		panel.Gap = "too few galaxies for a bias"
	}
	r.draw("cluster", "fig20-bias", "Figure 20", "The bias of each bin of stellar mass, with the fits of table 6.",
		figure.Figure{Title: "Galaxy bias", Width: 6, Height: 3.8, Panels: []figure.Panel{panel}})
	r.add(item{Heading: "Table 6", Table: t, Text: "The bias as b₀ (1 + z)^b₁ + b₂. The paper's six rows are in order of rising mass. " +
		"Their masses are not known to us, and need not be ours."})
}

func (r *report) projected(bins [][]record, redshifts []float64) {
	redshifts = figure.FiveRedshifts(redshifts)
	stride := 1 + (len(bins)-1)/mostMassBins
	f := figure.Figure{Title: "Projected correlation functions, by redshift and log m_{∗} [M_{☉}]",
		Columns: len(redshifts), Shared: true, Width: 2.1, Height: 1.7}
	for i := 0; i < len(bins); i += stride {
		for _, z := range redshifts {
			own := with(bins[i], "z", z)
			panel := figure.Panel{
				Title: fmt.Sprintf("z = %g, %s", z, massName(bins[i])),
				X:     figure.Axis{Label: "r_{p} [Mpc/h]", Log: true}, Y: figure.Axis{Label: "w_{p} [Mpc/h]", Log: true, Min: 1, Max: 5e4},
			}
			for k, sample := range []string{"all", "active", "passive"} {
				rows := where(own, "sample", sample)
				if count := statistic(rows, "galaxies"); len(count) > 0 && count[0].numbers["value"] >= fewestGalaxies {
					panel.Series = append(panel.Series,
						function(sample, []color.Color{figure.Black, figure.Blue, figure.Red}[k], statistic(rows, "wp"), 0)...)
				} else if panel.Gap == "" && k > 0 {
					panel.Gap = sample + ": " + tooFew
				} else if k > 0 && panel.Series != nil {
					panel.Gap = "active, passive: " + tooFew
				} else {
					panel.Gap = tooFew
				}
			}
			if len(own) == 0 {
				panel.Gap = "outside the trusted masses"
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	r.draw("cluster", "fig21-active-and-passive", "Figure 21",
		"All, active and passive galaxies, by redshift and log stellar mass, with jackknife errors. "+
			"In the paper passive galaxies cluster more, but for the heaviest at low redshift.", f)
}
