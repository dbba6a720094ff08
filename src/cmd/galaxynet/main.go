// Command galaxynet puts galaxies into a dark matter simulation.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"galaxynet/src/cluster"
	"galaxynet/src/device"
	"galaxynet/src/features"
	"galaxynet/src/fit"
	"galaxynet/src/job"
	"galaxynet/src/mock"
	"galaxynet/src/mpi"
	"galaxynet/src/params"
	"galaxynet/src/points"
	"galaxynet/src/populate"
	"galaxynet/src/train"
)

func main() {
	// Nearly all memory is long-lived arrays without pointers, so collecting often costs little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
	}
	world := mpi.Self
	root := &cobra.Command{
		Use:           "galaxynet",
		Long:          "GalaxyNet puts galaxies into a dark matter simulation, with a neural network that is fitted to observed statistics.",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting, root.CompletionOptions.DisableDefaultCmd = false, true
	root.AddCommand(
		command(&world, "mock", "Make synthetic haloes and observations", "BoxSize=50", mock.Run),
		command(&world, "features", "Write the ten features of catalogues or trees; from trees, labels too", "TreefileName='tree_*.dat' OutputRedshifts=0,1", features.Run),
		command(&world, "train", "Train a network on the haloes' labels, or on the published relations", "HaloFiles='galaxies.S*.h5' Layers=4x16+2x8", train.Run),
		command(&world, "fit", "Fit a network to the observations", "HaloFiles='galaxies.S*.h5' SMFfileName=smf.dat WPfileName=wp.dat", fit.Run),
		command(&world, "loss", "Score a model, or a catalogue's labels", "HaloFiles='galaxies.S*.h5' SMFfileName=smf.dat ModelFile=model.json", fit.Score),
		command(&world, "populate", "Give every halo its galaxy", "HaloFiles='galaxies.S*.h5' ModelFile=model.json", populate.Run),
		command(&world, "cluster", "Measure correlation functions, BAO and bias of populated boxes", "ClusterMassBins=10.6,11,11.4 SurveyArea=1 SurveyRedshifts=0.5,1", cluster.Run),
		command(&world, "pairs", "Count the pairs of any points in a periodic box", "PointFile=xyz.txt BoxSize=420 Statistic=wp Bins=log:0.1:20:14 PiMax=40", points.Run),
	)
	root.AddCommand(slices.Concat(analyses(&world), learning(&world), surveys(&world))...)
	root.AddCommand(
		&cobra.Command{
			Use: "version", Short: "Print the commit that this program was built from", Args: cobra.NoArgs,
			Run: func(*cobra.Command, []string) { fmt.Println("galaxynet", job.Version()) },
		},
		&cobra.Command{Use: job.ProbeCommand, Hidden: true, RunE: func(*cobra.Command, []string) error {
			_, err := device.GPUs()
			return err
		}},
	)
	defer func() {
		// A fault on one rank cannot be agreed on, so it takes the others with it.
		if fault := recover(); fault != nil {
			fmt.Fprintf(os.Stderr, "galaxynet: error: rank %d: %v\n", world.Rank, fault)
			if _, ofGPU := fault.(device.Fault); !ofGPU {
				debug.PrintStack()
			}
			mpi.Abort()
		}
	}()
	err, status, kind := root.Execute(), 1, "error: "
	stopped, early := errors.AsType[job.Stopped](err)
	if early {
		status, kind = stopped.Status, ""
	}
	if err != nil && world.Rank == 0 {
		fmt.Fprintf(os.Stderr, "galaxynet: %s%v\n", kind, err)
	}
	mpi.Stop()
	// At the first status that is not 0 a launcher kills the other ranks, and may then report that instead.
	if err == nil || early && world.Rank > 0 {
		status = 0
	} else if early && world.Size > 1 {
		time.Sleep(time.Second)
	}
	mpi.Exit(status)
}

func command[Results any](world *mpi.Comm, name, summary, example string, work func(*job.Job) (*Results, error)) *cobra.Command {
	return &cobra.Command{
		Use:                   name + " [PARAMETER_FILE] [Key=Value ...]",
		Short:                 summary,
		Long:                  summary + ".\n\nKeys, with their defaults:\n" + params.Help(name),
		Example:               "  galaxynet " + name + " " + example,
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, arguments []string) (err error) {
			job.HandOver(name, arguments)
			if *world, err = mpi.Start(); err != nil {
				return err
			}
			return job.Run(*world, name, arguments, work)
		},
	}
}
