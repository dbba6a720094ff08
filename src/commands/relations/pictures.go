package relations

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/fitting/census"
	"galaxynet/src/formats/params"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"galaxynet/kernels"
	"galaxynet/src/formats/figure"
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
	AgreementFigure, SupervisedSequenceFigure, SupervisedMassFigure, SequenceFigure, MassFigure,
	EfficiencyFigure, EvolutionFigure, ShareFigure, ShareEvolutionFigure,
}

const rateLabel = "log SFR [M_{☉} yr^{−1}]"

var (
	peakTimes     = figure.ColourScale{Label: "Mean a_{p} / a", Min: 0.2, Max: 1}
	specificRates = figure.ColourScale{Label: "Mean log sSFR [yr^{−1}]", Min: census.LeastLogSSFR, Max: -8}
)

func (r *Results) supervisedFigures(agreement [kernels.Outputs]*figure.Density, snapshots []*census.Snapshot) []figure.Named {
	return []figure.Named{
		{Stem: AgreementFigure, Figure: r.agreement(agreement)},
		{Stem: SupervisedSequenceFigure, Figure: comparison(snapshots, census.OfSupervised, census.MainSequence)},
		{Stem: SupervisedMassFigure, Figure: comparison(snapshots, census.OfSupervised, census.StellarMass)},
	}
}

func (r *Results) fittedFigures(keys params.Emerge, snapshots []*census.Snapshot) []figure.Named {
	return []figure.Named{
		{Stem: SequenceFigure, Figure: comparison(snapshots, census.OfFitted, census.MainSequence)},
		{Stem: MassFigure, Figure: comparison(snapshots, census.OfFitted, census.StellarMass)},
		{Stem: EfficiencyFigure, Figure: profilesFigure(r.Efficiency, keys, census.Efficiency)},
		{Stem: EvolutionFigure, Figure: evolutionFigure(r.Efficiency, keys, census.Efficiency)},
		{Stem: ShareFigure, Figure: profilesFigure(r.StellarShare, keys, census.StellarShare)},
		{Stem: ShareEvolutionFigure, Figure: evolutionFigure(r.StellarShare, keys, census.StellarShare)},
	}
}

// atMostFive are as many snapshots as fit side by side.
func atMostFive(snapshots []*census.Snapshot) []*census.Snapshot {
	var redshifts []float64
	for _, s := range snapshots {
		redshifts = append(redshifts, s.Redshift)
	}
	shown := figure.FiveRedshifts(redshifts)
	return slices.DeleteFunc(slices.Clone(snapshots), func(s *census.Snapshot) bool { return !slices.Contains(shown, s.Redshift) })
}

var setNames = [census.Sets]string{census.OfLabels: "Labels", census.OfSupervised: "Supervised", census.OfFitted: "Fitted"}

// comparison has the labels above, and a network's galaxies below.
func comparison(snapshots []*census.Snapshot, set, kind int) figure.Figure {
	snapshots = atMostFive(snapshots)
	f := figure.Figure{Title: "SFR against stellar mass", Columns: len(snapshots), Shared: true, Colours: &peakTimes}
	x, y := figure.StellarMass, rateLabel
	if kind == census.StellarMass {
		f.Title = "Stellar mass against peak halo mass"
		f.Colours = &specificRates
		x, y = figure.PeakMass, figure.StellarMass
	}
	if kind == census.MainSequence && slices.ContainsFunc(snapshots, func(s *census.Snapshot) bool { return !s.HasPeakTime }) {
		f.Colours = nil
	}
	for _, row := range []int{census.OfLabels, set} {
		for _, s := range snapshots {
			panel := figure.Panel{X: figure.Axis{Label: x}, Y: figure.Axis{Label: y}, Density: s.Pictures[row][kind]}
			panel.Title = fmt.Sprintf("%s, z = %g", setNames[row], s.Redshift)
			if floats.Sum(panel.Density.Counts) == 0 {
				panel.Gap = "no galaxy in range"
			}
			if f.Colours == nil {
				panel.Density.Means = nil
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	return f
}

// agreement also notes the scatter.
func (r *Results) agreement(densities [kernels.Outputs]*figure.Density) figure.Figure {
	titles := [kernels.Outputs]string{"Stellar mass", "SFR"}
	labels := [kernels.Outputs]string{figure.StellarMass, rateLabel}
	f := figure.Figure{Title: "The supervised network against its labels", Colours: &figure.ColourScale{Label: countLabel, Max: 1}}
	for output, d := range densities {
		d.Means = nil
		f.Colours.Max = max(f.Colours.Max, math.Log10(slices.Max(d.Counts)))
		means, deviations := columnMeans(d)
		if deviations != nil {
			slices.Sort(deviations)
			r.SupervisedScatter = append(r.SupervisedScatter, deviations[len(deviations)/2])
		}
		ends := []float64{d.X.Low, d.X.High}
		f.Panels = append(f.Panels, figure.Panel{
			Title: titles[output], X: figure.Axis{Label: "Label: " + labels[output]}, Y: figure.Axis{Label: "Network: " + labels[output]},
			Density: d, Series: []figure.Series{{Name: "One to one", Kind: figure.Dashed, X: ends, Y: ends}, means},
		})
	}
	return f
}

// columnMeans gives the mean and standard deviation of y in some of a density's columns.
func columnMeans(d *figure.Density) (means figure.Series, deviations []float64) {
	const stride = 5
	means = figure.Series{Name: "Mean and standard deviation", Kind: figure.Points, Colour: figure.Red}
	for column := 0; column < d.X.Count; column += stride {
		var values, weights []float64
		for row := range d.Y.Count {
			values = append(values, d.Y.Centre(row))
			weights = append(weights, d.Counts[row*d.X.Count+column])
		}
		if floats.Sum(weights) > 1 {
			mean, deviation := stat.MeanStdDev(values, weights)
			means.AddRange(d.X.Centre(column), mean, mean-deviation, mean+deviation)
			deviations = append(deviations, deviation)
		}
	}
	return means, deviations
}
