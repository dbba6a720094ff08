package main

import (
	"github.com/spf13/cobra"

	"galaxynet/src/importance"
	"galaxynet/src/mpi"
)

func analyses(world *mpi.Comm) []*cobra.Command {
	return []*cobra.Command{
		command(world, "importance", "Rank the haloes' features with random forests", "HaloFiles='galaxies.S*.h5' ForestGrid=skip", importance.Run),
	}
}
