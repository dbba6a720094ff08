package main

import (
	"github.com/spf13/cobra"

	"galaxynet/src/importance"
	"galaxynet/src/job"
	"galaxynet/src/mpi"
	"galaxynet/src/paper"
	"galaxynet/src/relations"
	"galaxynet/src/report"
)

func analyses(world *mpi.Comm) []*cobra.Command {
	var arguments []string // which paper passes on to its steps
	chain := command(world, "paper", "Run the paper's whole chain, from haloes and observations to the report", "params/own-simulation.param",
		func(j *job.Job) (*paper.Results, error) { return paper.Run(j, arguments) })
	chain.PreRun = func(_ *cobra.Command, given []string) {
		arguments = given
		job.HandOver("fit", given)
	}
	return []*cobra.Command{
		command(world, "importance", "Rank the haloes' features with random forests", "HaloFiles='galaxies.S*.h5' ForestGrid=skip", importance.Run),
		command(world, "relations", "Fit a model's stellar-to-halo mass ratio and conversion efficiency", "HaloFiles='galaxies.S*.h5' ModelFile=model.json", relations.Run),
		command(world, "report", "Gather a folder's results in one page, beside the paper's", "ModelName=demo", report.Run),
		chain,
	}
}
