package report

import (
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/commands/importance"
	"galaxynet/src/commands/train"
	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/galaxies/published"
)

const noLabels = "The haloes had no labels, so those of the paper's relations stood in."

func (r *report) features() {
	r.begin("Which features matter")
	results := summary[importance.Results](r, "importance")
	if results != nil {
		text := fmt.Sprintf("A random forest (%s) learnt from %d haloes, and has a validation error of %s.",
			importance.Describe(results.Forest), results.TrainingHaloes, percent(results.ValidationError))
		if best := results.GridBest; best != nil {
			text += fmt.Sprintf(" The best of the grid, on %d haloes, has %s.", results.GridHaloes, importance.Describe(best.Settings))
		}
		text += " The paper's best had 96 trees, all features, minimum split 6 and no bootstrap."
		if results.PublishedLabels {
			text += " " + noLabels
		}
		t := &pageTable{Header: []string{"Feature", "Decrease in impurity", "Permutation", "Paper"}}
		for _, name := range results.Ranked() {
			t.add(name, fixed(results.Importance[name], 3), fixed(results.Permutation[name], 3), fixed(published.Importance[name], 3))
		}
		r.add(item{Text: text})
		r.add(item{Table: t})
	}
	r.show("importance", results != nil, importance.RankingFigure, "Figure 1",
		"Each feature's share of the decrease in impurity, which flatters noisy features, and of the rise in error when it is "+
			"shuffled, which does not.")
	r.show("importance", results != nil && results.Removal != nil, importance.RemovalFigure, "Figure 2",
		"The error as the least important feature is removed, again and again, from right to left. "+
			"The paper states two values, to one digit.")
}

func (r *report) learning() {
	r.begin("The network")
	if r.model == nil {
		r.lacks("Figure 3", "train")
	} else {
		f := architecture(r.model)
		f.Synthetic = r.model.TrainedOn != nil && r.model.TrainedOn.Synthetic
		r.draw("", "fig03-architecture", "Figure 3",
			fmt.Sprintf("The network of %s, with %d parameters. The paper's has 1202.", r.job.ModelFile, len(r.model.Parameters)), f)
	}

	const errorLabel = "Validation error [%]"
	candidates := r.records("search", "search.csv", "layers chosen", "parameters best_validation_error epochs")
	histories := r.records("search", "search-history.csv", "layers", "epoch validation_error")
	curves := figure.Panel{X: figure.Axis{Label: "Epoch"}, Y: figure.Axis{Label: errorLabel, Log: true}}
	curve := func(s figure.Series, rows []record, column string) {
		for _, row := range rows {
			s.Add(row.numbers["epoch"], 100*row.numbers[column])
		}
		curves.Series = append(curves.Series, s)
	}
	for i, candidate := range candidates {
		name := candidate.texts["layers"]
		curve(figure.Series{Name: name, Kind: figure.Kind(i % 2), Colour: figure.Ranked(i/2, (len(candidates)+1)/2)},
			where(histories, "layers", name), "validation_error")
	}
	var training []record
	trainer := r.trainer()
	if trainer != "" {
		training = r.records(trainer, "training.csv", "", "epoch training_error validation_error")
	}
	if histories != nil && candidates != nil {
		r.draw("search", "fig04-histories", "Figure 4",
			"How each architecture learnt. Errors are weighted mean absolute errors of the scaled targets; -S marks a plain stack.",
			figure.Figure{Title: "Training histories", Width: 6, Panels: []figure.Panel{curves}})
	} else if training != nil {
		curves.Series = nil
		curves.Y.Label = "Error [%]"
		curve(figure.Series{Name: "Training", Kind: figure.Dashed, Colour: figure.Blue}, training, "training_error")
		curve(figure.Series{Name: "Validation", Colour: figure.Red}, training, "validation_error")
		r.draw(trainer, "fig04-histories", "Figure 4",
			"How the network learnt its labels. galaxynet search compares architectures.",
			figure.Figure{Title: "Training history", Panels: []figure.Panel{curves}})
	} else {
		r.lacks("Figure 4", "search")
	}
	if candidates == nil {
		r.lacks("Figure 5", "search")
	} else {
		r.candidates(candidates, errorLabel)
	}

	trained := summary[train.Results](r, "train")
	if trainer == "fit" {
		trained = summary[struct{ Training *train.Results }](r, "fit").Training
	}
	if trained != nil && trained.ValidationError != nil {
		text := fmt.Sprintf("Supervised training reached a validation error of %s. The paper's reached %s.",
			percent(*trained.ValidationError), percent(published.NetworkErrors["4x16+2x8"]))
		if trained.PublishedLabels {
			text += " " + noLabels
		}
		r.add(item{Text: text})
	}
	r.supervisedGalaxies()
}

func (r *report) candidates(candidates []record, errorLabel string) {
	t := &pageTable{Header: []string{"Layers", "Parameters", "Epochs", "Best validation error", "Paper"}}
	panel := figure.Panel{X: figure.Axis{Label: "Parameters"}, Y: figure.Axis{Label: errorLabel}}
	ring := figure.Series{Name: "Chosen", Kind: figure.Rings}
	for i, row := range candidates {
		name, stated := row.texts["layers"], "–"
		point := figure.Series{Name: name, Kind: figure.Points, Colour: figure.Ranked(i/2, (len(candidates)+1)/2), Square: i%2 == 1}
		point.Add(row.numbers["parameters"], 100*row.numbers["best_validation_error"])
		if value, found := published.NetworkErrors[name]; found {
			stated = percent(value) + map[string]string{"4x8+2x4": ", with four features"}[name]
		}
		if row.texts["chosen"] == "1" {
			ring.X, ring.Y = point.X, point.Y
			name += " (chosen)"
		}
		panel.Series = append(panel.Series, point)
		t.add(name, row.texts["parameters"], row.texts["epochs"], percent(row.numbers["best_validation_error"]), stated)
	}
	panel.Series = append(panel.Series, ring)
	r.draw("search", "fig05-architectures", "Figure 5",
		"The best validation error against the number of parameters. The paper chose 4x16+2x8.",
		figure.Figure{Title: "Architectures", Width: 6, Panels: []figure.Panel{panel}})
	r.add(item{Table: t})
}

// architecture draws the nodes and their connections. The wide path ends beside the last hidden layer.
func architecture(m *network.Model) figure.Figure {
	sizes := slices.Concat([]int{len(m.Features)}, m.Shape.Hidden, []int{len(m.Targets)})
	last := len(sizes) - 1
	var columns [][]float64 // the heights of each layer's nodes
	place := func(count int) (heights []float64) {
		for i := range count {
			heights = append(heights, (float64(count-1)/2-float64(i))/float64(max(count, 18)))
		}
		return heights
	}
	for _, size := range sizes {
		columns = append(columns, place(size))
	}
	if m.Shape.Wide {
		columns[last-1] = place(sizes[0] + sizes[last-1])
	}
	links, names := figure.Series{Kind: figure.Thin, Colour: figure.Pale}, figure.Series{Kind: figure.Labels}
	nodes := [...]figure.Series{{Name: "Features", Colour: figure.Blue}, {Name: "Hidden nodes", Colour: figure.Red},
		{Name: "Targets", Colour: figure.Green}}
	label := func(x, y float64, text string) {
		names.Add(x, y)
		names.Text = append(names.Text, text)
	}
	for layer, heights := range columns {
		x, skipped := float64(layer), len(heights)-sizes[layer]
		for i, y := range heights {
			switch {
			case layer == 0 || i < skipped:
				nodes[0].Add(x, y)
				continue
			case layer == last:
				nodes[2].Add(x, y)
			default:
				nodes[1].Add(x, y)
			}
			for _, from := range columns[layer-1] {
				links.X, links.Y = append(links.X, x-1, x, nan), append(links.Y, from, y, nan)
			}
		}
		label(x, -0.56, strings.TrimSuffix(fmt.Sprint(sizes[layer], " + ", skipped), " + 0"))
	}
	room := 0.05 * float64(last+1)
	for i, feature := range m.Features {
		label(-room, columns[0][i], published.Symbols[feature.Name])
	}
	for i, target := range m.Targets {
		label(float64(last)+room, columns[last][i], published.Symbols[target.Name])
	}
	panel := figure.Panel{X: figure.Axis{Hidden: true, Min: -1.5 * room, Max: float64(last) + 1.5*room},
		Y: figure.Axis{Hidden: true, Min: -0.6, Max: 0.52}, Series: []figure.Series{links, names}}
	for _, s := range nodes {
		s.Kind = figure.Points
		panel.Series = append(panel.Series, s)
	}
	return figure.Figure{Title: "Architecture", Width: 6, Panels: []figure.Panel{panel}}
}
