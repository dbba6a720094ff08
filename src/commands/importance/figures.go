package importance

import (
	"strconv"

	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/published"
)

// The stems of the figures.
const (
	RankingFigure = "fig01-importance"
	RemovalFigure = "fig02-removal"
)

func (r *Results) figures() []figure.Named {
	figures := []figure.Named{{Stem: RankingFigure, Figure: r.ranking()}}
	if r.Removal != nil {
		figures = append(figures, figure.Named{Stem: RemovalFigure, Figure: r.removal()})
	}
	return figures
}

func (r *Results) ranking() figure.Figure {
	const width = 0.38
	panel := figure.Panel{X: figure.Axis{Label: "Feature"}, Y: figure.Axis{Label: "Share of the importance"}}
	impurity := figure.Series{Name: "Decrease in impurity", Kind: figure.Bars, Colour: figure.Blue, Width: width}
	permutation := figure.Series{Name: "Permutation", Kind: figure.Bars, Colour: figure.Orange, Width: width}
	paper := figure.Series{Name: published.Citation, Kind: figure.Rings}
	for i, name := range r.Ranked() {
		panel.X.Names = append(panel.X.Names, published.Symbols[name])
		impurity.Add(float64(i)-width/2, r.Importance[name])
		permutation.Add(float64(i)+width/2, r.Permutation[name])
		paper.Add(float64(i)-width/2, published.Importance[name])
	}
	panel.Series = []figure.Series{impurity, permutation, paper}
	return figure.Figure{Title: "Feature importance", Width: 6, Panels: []figure.Panel{panel}}
}

func (r *Results) removal() figure.Figure {
	panel := figure.Panel{
		X: figure.Axis{Label: "Number of features, and the one added"},
		Y: figure.Axis{Label: "Validation RMSE of the scaled targets [%]"},
	}
	line := figure.Series{Name: "This forest", Colour: figure.Blue}
	paper := figure.Series{Name: published.Citation, Kind: figure.Rings}
	for i := range r.Removal {
		step := r.Removal[len(r.Removal)-1-i]
		panel.X.Names = append(panel.X.Names, strconv.Itoa(step.Features)+"\n"+published.Symbols[step.Least])
		line.Add(float64(i), 100*step.Error)
		if stated, found := published.ForestErrors[step.Features]; found {
			paper.Add(float64(i), 100*stated)
		}
	}
	points := line
	points.Name = ""
	points.Kind = figure.Points
	panel.Series = []figure.Series{line, points, paper}
	return figure.Figure{Title: "Error as features are removed", Width: 6, Panels: []figure.Panel{panel}}
}
