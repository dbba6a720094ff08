package report

import (
	"fmt"
	"math"
	"slices"

	"galaxynet/src/commands/relations"
	"galaxynet/src/fitting/census"
	"galaxynet/src/galaxies/powerlaw"
	"galaxynet/src/galaxies/published"
)

var parameterNames = []string{"log M₁ [M☉]", "Normalisation", "β", "γ"}

// showRelations adds some of the figures of relations, each as its stem, heading and caption.
func (r *report) showRelations(advice string, figures ...[3]string) {
	results := summary[relations.Results](r, "relations")
	for _, f := range figures {
		r.show(advice, results != nil && slices.Contains(results.Figures, f[0]), f[0], f[1], f[2])
	}
}

const (
	sequenceCaption = "The labels above, and the network below. Colour is the scale factor of the halo's peak over the present one, " +
		"so that satellites are dark. Its strength is the log of the number of galaxies. " +
		"Those that form no stars lie at −6."
	massCaption = "The labels above, and the network below. Colour is the specific SFR, and its strength the log of the number of galaxies."
)

func (r *report) supervisedGalaxies() {
	scatter := "The paper's scatter is 0.2 dex in mass and 0.3 dex in SFR."
	if own := summary[relations.Results](r, "relations"); own != nil && len(own.SupervisedScatter) == 2 {
		scatter = fmt.Sprintf("The typical scatter is %.2f dex in mass and %.2f dex in SFR. The paper's is 0.2 and 0.3.",
			own.SupervisedScatter[0], own.SupervisedScatter[1])
	}
	r.showRelations("train, and then relations",
		[3]string{relations.AgreementFigure, "Figure 6", "The supervised network against its labels, at all redshifts. " + scatter},
		[3]string{relations.SupervisedSequenceFigure, "Figure 7", sequenceCaption},
		[3]string{relations.SupervisedMassFigure, "Figure 8", massCaption})
}

func (r *report) fittedGalaxies() {
	r.showRelations("relations", [3]string{relations.SequenceFigure, "Figure 15", sequenceCaption},
		[3]string{relations.MassFigure, "Figure 16", massCaption})
}

func estimate(e *powerlaw.Estimate) string {
	if e == nil {
		return "unconstrained"
	}
	if e.Band == nil {
		return withError(e.Value, e.Error)
	}
	return fmt.Sprintf("%s\n[%s]", withError(e.Value, e.Error),
		interval(e.Band[0], e.Band[1], decimalsOf(min(e.Error, e.Band[1]-e.Band[0]))))
}

// fitsTable has our fits, each beside the paper's if that has one.
func fitsTable(fits []*census.Fit, paper func(z float64, parameter int) string) *pageTable {
	t := &pageTable{Header: []string{"z"}}
	for _, name := range parameterNames {
		t.Header = append(t.Header, name, "Paper")
	}
	for _, f := range fits {
		row := []string{fmt.Sprint(f.Redshift)}
		for p, name := range powerlaw.Names {
			row = append(row, estimate(f.Parameters[name]), paper(f.Redshift, p))
			if f.Gap != "" {
				row[len(row)-2] = "no fit"
			}
		}
		if f.Gap != "" {
			t.Notes = append(t.Notes, fmt.Sprintf("At z = %g: %s.", f.Redshift, f.Gap))
		}
		t.add(row...)
	}
	return t
}

func table5(z float64, parameter int) string {
	for _, row := range published.Table5 {
		if decimals := []int{2, 3, 2, 2}[parameter]; math.Abs(z-row.Redshift) < 0.03*(1+z) {
			return fixed(row.Values[parameter], decimals) + " ± " + fixed(row.Errors[parameter], decimals)
		}
	}
	return "–"
}

func (r *report) relations() {
	r.begin("Galaxies and their haloes")
	results := summary[relations.Results](r, "relations")
	if results == nil {
		r.lacks("Table 5, and figures 17 and 18", "relations")
		return
	}
	if results.PublishedLabels {
		r.add(item{Text: noLabels})
	}
	spread := "The errors are those of the double power law alone. Fit with Ensemble=20 for the model's own uncertainty."
	if results.Refits > 1 {
		spread = fmt.Sprintf("In brackets is the 68%% band of the model's %d refits.", results.Refits)
	}
	r.add(item{Heading: "Table 5", Table: fitsTable(results.StellarShare.Fits, table5),
		Text: "The stellar-to-halo mass ratio as a double power law. " + spread})
	r.showRelations("relations",
		[3]string{relations.ShareFigure, "Table 5, drawn",
			"The ratio of stellar mass to the halo's share of baryons, for all galaxies in the model's range."},
		[3]string{relations.ShareEvolutionFigure, "Table 5, over time", "Its parameters, with trends that are linear in the scale factor."},
		[3]string{relations.EfficiencyFigure, "Figure 17", "The share of infalling baryons that turns into stars, in haloes that are " +
			"at their peak mass. Bins below the fullest are not fitted."},
		[3]string{relations.EvolutionFigure, "Figure 18", "The parameters of those fits, and their trends."})
	r.add(item{Text: "The conversion efficiency as a double power law, beside the paper's trends. " + spread,
		Table: fitsTable(results.Efficiency.Fits, func(z float64, p int) string {
			return fixed(published.ConversionEfficiency(1 / (1 + z))[p], 2)
		})})
	t := &pageTable{Header: []string{"Parameter", "At z = 0", "Paper", "Slope in z / (1 + z)", "Paper", "Constant above z", "Paper"}}
	for p, name := range powerlaw.Names {
		trend, ours, theirs := results.Efficiency.Trends[name], "–", "–"
		if trend == nil {
			trend = new(powerlaw.Trend)
		}
		if name == "normalisation" {
			ours, theirs = estimate(trend.Break), fixed(published.BreakRedshift, 1)
		}
		t.add(parameterNames[p], estimate(trend.Today), fixed(published.Evolution[p][0], 2),
			estimate(trend.Slope), fixed(published.Evolution[p][1], 2), ours, theirs)
	}
	r.add(item{Table: t, Text: "The trends of the conversion efficiency."})
}
