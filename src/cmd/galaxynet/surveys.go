package main

import (
	"github.com/spf13/cobra"

	"galaxynet/src/mpi"
	"galaxynet/src/simulate"
)

func surveys(world *mpi.Comm) []*cobra.Command {
	return []*cobra.Command{
		command(world, "simulate", "Draw galaxies for many parameters, and tabulate their summaries for infer",
			"BoxTable=boxes.csv Priors='Omega_m:uniform(0.2,0.4),HOD_LogMmin:uniform(12.5,13.2)'", simulate.Run),
		command(world, "summarise", "Measure the spectra and voids of a box or a survey", "GalaxyFile=galaxies.csv RandomFile=randoms.csv", simulate.Summarise),
	}
}
