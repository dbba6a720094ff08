package main

import (
	"github.com/spf13/cobra"

	"galaxynet/src/mpi"
)

func analyses(*mpi.Comm) []*cobra.Command { return nil }
