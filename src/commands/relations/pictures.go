package relations

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"galaxynet/kernels"
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/figure"
	"galaxynet/src/haloes/schema"
)

// The stems of the figures, by their numbers in the paper.
const (
	AgreementFigure          = "fig06-labels-against-network"
	SupervisedSequenceFigure = "fig07-supervised-main-sequence"
	SupervisedMassFigure     = "fig08-supervised-stellar-mass"
	SequenceFigure           = "fig15-main-sequence"
	MassFigure               = "fig16-stellar-mass"
	EfficiencyFigure         = "fig17-efficiency"
	EvolutionFigure          = "fig18-efficiency-evolution"
	ShareFigure              = "table5-stellar-share"
	ShareEvolutionFigure     = "table5-evolution"
)

var stems = []string{
	AgreementFigure, SupervisedSequenceFigure, SupervisedMassFigure, SequenceFigure, MassFigure, EfficiencyFigure, EvolutionFigure, ShareFigure, ShareEvolutionFigure,
}

const rateLabel = "log SFR [M_{☉} yr^{−1}]"

var (
	peakTimes     = figure.ColourScale{Label: "Mean a_{p} / a", Min: 0.2, Max: 1}
	specificRates = figure.ColourScale{Label: "Mean log sSFR [yr^{−1}]", Min: -13, Max: -8}
)

// The sets of galaxies that are compared.
const (
	ofLabels = iota
	ofSupervised
	ofFitted
)

// snapshotPictures are those of mainSequence and stellarMass, for each set.
type snapshotPictures struct {
	redshift    float64
	hasPeakTime bool
	sets        [3][pictureCount]*figure.Density
}

// pictures joins the ranks'. Every rank calls it.
func (c *census) pictures() snapshotPictures {
	p := snapshotPictures{redshift: c.source.Redshift(), hasPeakTime: c.source.Fields.Has(schema.ScalePeakMass)}
	for set, g := range []*galaxies{c.labels, c.supervised, c.fitted[0]} {
		for kind := relationCount; kind < pictureCount && g != nil; kind++ {
			p.sets[set][kind] = g.pictures[kind].density(c.World)
		}
	}
	return p
}

func (r *Results) figures(j *job.Job, pictures []snapshotPictures, agreement [kernels.Outputs]*picture) (figures []figure.Named) {
	var redshifts []float64
	for _, p := range pictures {
		redshifts = append(redshifts, p.redshift)
	}
	shown := figure.FiveRedshifts(redshifts)
	pictures = slices.DeleteFunc(pictures, func(p snapshotPictures) bool { return !slices.Contains(shown, p.redshift) })
	add := func(stem string, f figure.Figure) { figures = append(figures, figure.Named{Stem: stem, Figure: f}) }
	if pictures[0].sets[ofSupervised][mainSequence] != nil {
		add(AgreementFigure, r.agreement(agreement[0].density(j.World), agreement[1].density(j.World)))
		add(SupervisedSequenceFigure, comparison(pictures, ofSupervised, mainSequence))
		add(SupervisedMassFigure, comparison(pictures, ofSupervised, stellarMass))
	}
	add(SequenceFigure, comparison(pictures, ofFitted, mainSequence))
	add(MassFigure, comparison(pictures, ofFitted, stellarMass))
	add(EfficiencyFigure, r.Efficiency.profiles(j, efficiency))
	add(EvolutionFigure, r.Efficiency.evolution(j, efficiency))
	add(ShareFigure, r.StellarShare.profiles(j, stellarShare))
	add(ShareEvolutionFigure, r.StellarShare.evolution(j, stellarShare))
	return figures
}

// comparison has the labels above, and a network's galaxies below.
func comparison(pictures []snapshotPictures, set, kind int) figure.Figure {
	f := figure.Figure{Title: "SFR against stellar mass", Columns: len(pictures), Shared: true, Colours: &peakTimes}
	x, y := figure.StellarMass, rateLabel
	if kind == stellarMass {
		f.Title, f.Colours, x, y = "Stellar mass against peak halo mass", &specificRates, figure.PeakMass, figure.StellarMass
	}
	uncoloured := kind == mainSequence && slices.ContainsFunc(pictures, func(p snapshotPictures) bool { return !p.hasPeakTime })
	for _, row := range []int{ofLabels, set} {
		for _, p := range pictures {
			panel := figure.Panel{X: figure.Axis{Label: x}, Y: figure.Axis{Label: y}, Density: p.sets[row][kind]}
			panel.Title = fmt.Sprintf("%s, z = %g", [...]string{"Labels", "Supervised", "Fitted"}[row], p.redshift)
			if floats.Sum(panel.Density.Counts) == 0 {
				panel.Gap = "no galaxy in range"
			}
			if uncoloured {
				panel.Density.Means, f.Colours = nil, nil
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	return f
}

// agreement also notes the scatter.
func (r *Results) agreement(densities ...*figure.Density) figure.Figure {
	f := figure.Figure{Title: "The supervised network against its labels", Colours: &figure.ColourScale{Label: countLabel, Max: 1}}
	for target, d := range densities {
		name := [...]string{figure.StellarMass, rateLabel}[target]
		d.Means, f.Colours.Max = nil, max(f.Colours.Max, math.Log10(slices.Max(d.Counts)))
		means := figure.Series{Name: "Mean and standard deviation", Kind: figure.Points, Colour: figure.Red}
		var deviations []float64
		for column := 0; column < d.X.Count; column += 5 {
			var values, weights []float64
			for row := range d.Y.Count {
				values, weights = append(values, d.Y.At(float64(row)+0.5)), append(weights, d.Counts[row*d.X.Count+column])
			}
			if mean, deviation := stat.MeanStdDev(values, weights); floats.Sum(weights) > 1 {
				means.AddRange(d.X.At(float64(column)+0.5), mean, mean-deviation, mean+deviation)
				deviations = append(deviations, deviation)
			}
		}
		if slices.Sort(deviations); deviations != nil {
			r.SupervisedScatter = append(r.SupervisedScatter, deviations[len(deviations)/2])
		}
		f.Panels = append(f.Panels, figure.Panel{
			Title: [...]string{"Stellar mass", "SFR"}[target], X: figure.Axis{Label: "Label: " + name}, Y: figure.Axis{Label: "Network: " + name}, Density: d,
			Series: []figure.Series{{Name: "One to one", Kind: figure.Dashed, X: []float64{d.X.Low, d.X.High}, Y: []float64{d.X.Low, d.X.High}}, means},
		})
	}
	return f
}
