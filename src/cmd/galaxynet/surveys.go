package main

import (
	"github.com/spf13/cobra"

	"galaxynet/src/mpi"
)

func surveys(*mpi.Comm) []*cobra.Command { return nil }
