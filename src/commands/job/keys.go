package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/formats/params"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/trees"
)

// chainedCommands are those that paper runs.
var chainedCommands = []string{"features", "importance", "search", "loss", "fit", "relations", "populate", "cluster", "report"}

// workflows are commands that are run in turn, and so may be handed one list of keys.
var workflows = [][]string{
	append([]string{"mock", "train", "paper"}, chainedCommands...),
	{"mock", "simulate", "summarise", "infer", "report"},
}

// parse reads the keys. Of those on the command line that this run would not use, it refuses any that show
// a misunderstanding, and lists the others. A parameter file is shared by several commands, and so may hold any.
func (c Command) parse(arguments []string) (p *params.Parameters, spare []string, err error) {
	p, err = params.Parse(arguments)
	if err != nil || c.Step {
		return p, nil, err
	}
	var mistakes []error
	if sides := p.Sides(); c.Name != "pairs" && slices.Min(sides[:]) < slices.Max(sides[:]) {
		mistakes = []error{fmt.Errorf("the key BoxSize gives three different sides, but %s needs a cube; only pairs does not", c.Name)}
	}
	for _, key := range p.Settings() {
		if reason := c.whyMistaken(p, key); reason != "" {
			unused := fmt.Errorf("the command line gives %s, but %s does not use it%s; leave it out", key.Name, c.Name, reason)
			mistakes = append(mistakes, unused)
		} else if !c.takes(key) || c.leavesAside(p, key) {
			spare = append(spare, key.Name)
		}
	}
	return p, spare, errors.Join(mistakes...)
}

func (c Command) takes(key params.Setting) bool {
	takes := func(command string) bool { return params.Has(command, key.Name) }
	return takes(c.Name) || c.Chains && slices.ContainsFunc(chainedCommands, takes)
}

// sharesWorkflow reports whether a key belongs to a command that is run before or after this one.
func (c Command) sharesWorkflow(key params.Setting) bool {
	return slices.ContainsFunc(workflows, func(commands []string) bool {
		takes := func(command string) bool { return params.Has(command, key.Name) }
		return slices.Contains(commands, c.Name) && slices.ContainsFunc(commands, takes)
	})
}

// whyMistaken ends the sentence that refuses a key, or is "".
func (c Command) whyMistaken(p *params.Parameters, key params.Setting) string {
	switch {
	case !c.takes(key) && (key.AtDefault || key.In("Restart") || key.Name == "Device" || c.sharesWorkflow(key)):
		return ""
	case !c.takes(key):
		return " (it is for " + strings.Join(key.Commands, ", ") + ")"
	case c.Name == "pairs":
		return unusedByPairs(p, key)
	case c.Name == "mock":
		return unusedByMock(p, key)
	case c.Name == "fit" && p.ModelFile != "" && (key.Name == "Layers" || key.Name == "Features"):
		return " with ModelFile (the fit keeps that model's network)"
	case key.In("Emerge") && p.HaloFiles != "" && !namesTrees(p.HaloFiles):
		return " with catalogues (it sets the labels from trees)"
	case key.Name == "ScaleFactor" && (p.HaloFiles == "" && p.TreefileName != "" || namesTrees(p.HaloFiles)):
		return " with trees (they state their own)"
	}
	return ""
}

// leavesAside reports whether a key of this command has no part in what the user has chosen with another.
func (c Command) leavesAside(p *params.Parameters, key params.Setting) bool {
	switch c.Name {
	case "search":
		return key.Name == "Layers"
	case "fit":
		ofGradients := key.Name == "Restraint" || key.Name == "GradientSteps"
		return key.In("Training") && p.ModelFile != "" || ofGradients && p.Optimiser == "swarm"
	case "pairs":
		return key.Name == "PiMax" && p.Statistic != "wp" || key.Name == "MuBins" && p.Statistic != "smu"
	case "cluster":
		statistics := statisticsOfKey[key.Name]
		chosen := textfile.Fields(strings.ToLower(p.ClusterStatistics))
		return statistics != nil && !slices.ContainsFunc(chosen, func(name string) bool { return slices.Contains(statistics, name) })
	}
	return false
}

func namesTrees(haloFiles string) bool {
	paths, err := catalogue.Expand("HaloFiles", haloFiles) // opening them reports the error
	return err == nil && trees.Recognise(paths[0])
}

func unusedByPairs(p *params.Parameters, key params.Setting) string {
	switch {
	case key.Name == "PiMax" && !p.Gave("Statistic"):
		return " without Statistic=wp"
	case key.Name == "MuBins" && !p.Gave("Statistic"):
		return " without Statistic=smu"
	case key.In("Simulation") && key.Name != "BoxSize":
		return " (points and bins are in the unit of BoxSize, and are not converted)"
	}
	return ""
}

func unusedByMock(p *params.Parameters, key params.Setting) string {
	switch {
	case key.Name == "Priors" && p.MockBoxes == 0:
		return " without MockBoxes"
	case p.MockBoxes > 0 && key.In("Emerge", "Scatter", "Loss"):
		return " with MockBoxes (those boxes have neither labels nor observations)"
	}
	return ""
}

// statisticsOfKey lists the ClusterStatistics that a key sets the bins of.
var statisticsOfKey = map[string][]string{"Bins": {"xi_r", "xi_s"}, "MuBins": {"xi_s"}, "RpBins": {"wp"}, "PiMax": {"wp"}}
