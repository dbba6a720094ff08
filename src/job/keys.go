package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"galaxynet/src/catalogue"
	"galaxynet/src/params"
	"galaxynet/src/textfile"
	"galaxynet/src/trees"
)

// chainedCommands are those that paper runs.
var chainedCommands = []string{"features", "importance", "search", "loss", "fit", "relations", "populate", "cluster", "report"}

// parse reads the keys, and refuses those on the command line that this run would not use. A parameter
// file is shared by several commands, and so may hold any.
func (c Command) parse(arguments []string) (*params.Parameters, error) {
	p, err := params.Parse(arguments)
	if err != nil || c.Step {
		return p, err
	}
	var mistakes []error
	if sides := p.Sides(); c.Name != "pairs" && slices.Min(sides[:]) < slices.Max(sides[:]) {
		mistakes = []error{fmt.Errorf("the key BoxSize gives three different sides, but %s needs a cube; only pairs does not", c.Name)}
	}
	for _, key := range p.Settings() {
		if reason := c.whyUnused(p, key); reason != "" {
			unused := fmt.Errorf("the command line gives %s, but %s does not use it%s; leave it out", key.Name, c.Name, reason)
			mistakes = append(mistakes, unused)
		}
	}
	return p, errors.Join(mistakes...)
}

// whyUnused ends the sentence that refuses a key, or is "" for a key that is used.
func (c Command) whyUnused(p *params.Parameters, key params.Setting) string {
	takes := func(command string) bool { return params.Has(command, key.Name) }
	taken := takes(c.Name) || c.Chains && slices.ContainsFunc(chainedCommands, takes)
	switch {
	case key.Group == "Restart" || key.Name == "Device" && p.Device == "cpu":
		return "" // every command keeps to these: work that cannot be resumed is not stopped
	case key.AtDefault && !taken:
		return ""
	case !taken:
		return " (it is for " + strings.Join(key.Commands, ", ") + ")"
	case c.Name == "pairs":
		return unusedByPairs(p, key)
	case c.Name == "mock":
		return unusedByMock(p, key)
	case c.Name == "search" && key.Name == "Layers":
		return " (SearchLayers lists the networks)"
	case c.Name == "cluster" && statisticsOfKey[key.Name] != nil:
		return unusedByCluster(p, key)
	case key.Group == "Emerge" && p.HaloFiles != "" && !namesTrees(p.HaloFiles):
		return " with catalogues (it sets the labels from trees)"
	case key.Name == "ScaleFactor" && (p.HaloFiles == "" && p.TreefileName != "" || namesTrees(p.HaloFiles)):
		return " with trees (they state their own)"
	}
	return ""
}

func namesTrees(haloFiles string) bool {
	paths, err := catalogue.Expand("HaloFiles", haloFiles) // opening them reports the error
	return err == nil && trees.Recognise(paths[0])
}

func unusedByPairs(p *params.Parameters, key params.Setting) string {
	switch {
	case key.Name == "PiMax" && p.Statistic != "wp":
		return " without Statistic=wp"
	case key.Name == "MuBins" && p.Statistic != "smu":
		return " without Statistic=smu"
	case key.Group == "Simulation" && key.Name != "BoxSize":
		return " (points and bins are in the unit of BoxSize, and are not converted)"
	}
	return ""
}

func unusedByMock(p *params.Parameters, key params.Setting) string {
	switch {
	case key.Name == "Priors" && p.MockBoxes == 0:
		return " without MockBoxes"
	case p.MockBoxes > 0 && slices.Contains([]string{"Emerge", "Scatter", "Loss"}, key.Group):
		return " with MockBoxes (those boxes have neither labels nor observations)"
	}
	return ""
}

// statisticsOfKey lists the ClusterStatistics that a key sets the bins of.
var statisticsOfKey = map[string][]string{"Bins": {"xi_r", "xi_s"}, "MuBins": {"xi_s"}, "RpBins": {"wp"}, "PiMax": {"wp"}}

func unusedByCluster(p *params.Parameters, key params.Setting) string {
	for _, chosen := range textfile.Fields(strings.ToLower(p.ClusterStatistics)) {
		if slices.Contains(statisticsOfKey[key.Name], chosen) {
			return ""
		}
	}
	return " without " + strings.Join(statisticsOfKey[key.Name], " or ") + " in ClusterStatistics"
}
