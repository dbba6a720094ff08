package main

import (
	"github.com/spf13/cobra"

	"galaxynet/src/infer"
	"galaxynet/src/mpi"
	"galaxynet/src/train"
)

func learning(world *mpi.Comm) []*cobra.Command {
	return []*cobra.Command{
		command(world, "search", "Train several architectures, and choose one", "HaloFiles='galaxies.S*.h5' SearchLayers=4x8,4x16+2x8", train.Search),
		command(world, "infer", "Infer parameters from simulations and an observed summary",
			"ParameterTable=theta.csv SummaryTable=x.csv ObservedSummary=observed.csv Priors='uniform(-1,1),normal(0,0.3)'", infer.Run),
	}
}
