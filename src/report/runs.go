package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"galaxynet/src/network"
	"galaxynet/src/textfile"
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
	entries, _ := os.ReadDir(r.Path("")) // without a folder there are no runs
	var madeUp []string
	for _, entry := range entries {
		command := strings.TrimSuffix(entry.Name(), ".json")
		known := slices.Contains(order, command) || command == "infer"
		if filepath.Ext(entry.Name()) != ".json" || command == "report" || command == "paper" || !known && !r.Holds(command+".param") {
			continue
		}
		own := summary[run](r, command)
		if own == nil {
			continue
		}
		for line, err := range textfile.Lines(r.Path(command + ".param")) {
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
			r.synthetic[own.Command], madeUp = true, append(madeUp, own.Command)
		}
	}
	if madeUp != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("Synthetic haloes lie behind the results of %s. They are for trying GalaxyNet, not for science.", strings.Join(madeUp, ", ")))
	}
	for _, pair := range [][2]string{{"relations", network.FittedName}, {"populate", network.FittedName}, {"cluster", "populate.json"}} {
		if r.older(pair[0]+".json", pair[1]) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("The results of %s are older than %s, so they may be another model's: run galaxynet %[1]s again.", pair[0], pair[1]))
		}
	}
}
