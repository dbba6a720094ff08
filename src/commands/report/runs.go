package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"galaxynet/src/formats/textfile"
)

// run is a command that has left its settings and summary.
type run struct {
	Command, Version, Kernel string
	Ranks, Threads           int
	Inputs                   []string
	Synthetic                bool
	Seconds                  map[string]float64
	Settings                 string `json:"-"`
}

// order is that of the chain. Other commands follow it.
var order = []string{"mock", "features", "importance", "search", "train", "loss", "fit", "relations", "populate", "cluster"}

func (r *report) readRuns() {
	entries, _ := os.ReadDir(r.job.Path("")) // without a folder there are no runs
	var madeUp []string
	for _, entry := range entries {
		command := strings.TrimSuffix(entry.Name(), ".json")
		kept := strings.Contains(command, ".") // as fit.1.json is
		known := slices.Contains(order, command) || command == "infer"
		gathers := command == "report" || command == "paper"
		if filepath.Ext(entry.Name()) != ".json" || kept || gathers || !known && !r.job.Holds(command+".param") {
			continue
		}
		own := summary[run](r, command)
		if own == nil {
			continue
		}
		for line, err := range textfile.Lines(r.job.Path(command + ".param")) {
			if err == nil {
				own.Settings += line.Text + "\n"
			}
		}
		own.Command = command
		r.Runs = append(r.Runs, *own)
	}
	rank := func(own run) uint { return uint(slices.Index(order, own.Command)) }
	slices.SortStableFunc(r.Runs, func(a, b run) int { return cmp.Compare(rank(a), rank(b)) })
	for _, own := range r.Runs {
		if own.Synthetic {
			r.synthetic[own.Command] = true
			madeUp = append(madeUp, own.Command)
		}
	}
	if madeUp != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("Synthetic haloes lie behind the results of %s. "+
			"They are for trying GalaxyNet, not for science.", strings.Join(madeUp, ", ")))
	}
}
