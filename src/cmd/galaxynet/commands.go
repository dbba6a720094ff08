package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"galaxynet/src/commands/cluster"
	"galaxynet/src/commands/features"
	"galaxynet/src/commands/fit"
	"galaxynet/src/commands/importance"
	"galaxynet/src/commands/infer"
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/mock"
	"galaxynet/src/commands/paper"
	"galaxynet/src/commands/points"
	"galaxynet/src/commands/populate"
	"galaxynet/src/commands/relations"
	"galaxynet/src/commands/report"
	"galaxynet/src/commands/simulate"
	"galaxynet/src/commands/train"
	"galaxynet/src/formats/params"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

type command struct {
	job.Command
	summary, example string
	run              func(world mpi.Comm, c job.Command, arguments []string) error
}

// commands are in the order in which users meet them.
var commands = []command{
	{job.Command{Name: "mock"}, "Make synthetic haloes and observations",
		"BoxSize=50", runner(mock.Run)},
	{job.Command{Name: "features"}, "Write the ten features of catalogues or trees; from trees, labels too",
		"TreefileName='tree_*.dat' OutputRedshifts=0,1", runner(features.Run)},
	{job.Command{Name: "importance"}, "Rank the haloes' features with random forests",
		"HaloFiles='galaxies.S*.h5' ForestGrid=skip", runner(importance.Run)},
	{job.Command{Name: "search"}, "Train several architectures, and choose one",
		"HaloFiles='galaxies.S*.h5' SearchLayers=4x8,4x16+2x8", runner(train.Search)},
	{job.Command{Name: "train"}, "Train a network on the haloes' labels, or on the published relations",
		"HaloFiles='galaxies.S*.h5' Layers=4x16+2x8", runner(train.Run)},
	{job.Command{Name: "fit"}, "Fit a network to the observations",
		"HaloFiles='galaxies.S*.h5' SMFfileName=smf.dat WPfileName=wp.dat", runner(fit.Run)},
	{job.Command{Name: "loss"}, "Score a model, or a catalogue's labels",
		"HaloFiles='galaxies.S*.h5' SMFfileName=smf.dat ModelFile=model.json", runner(fit.Score)},
	{job.Command{Name: "relations"}, "Fit a model's stellar-to-halo mass ratio and conversion efficiency",
		"HaloFiles='galaxies.S*.h5' ModelFile=model.json", runner(relations.Run)},
	{job.Command{Name: "populate"}, "Give every halo its galaxy",
		"HaloFiles='galaxies.S*.h5' ModelFile=model.json", runner(populate.Run)},
	{job.Command{Name: "cluster"}, "Measure correlation functions, BAO and bias of populated boxes",
		"ClusterMassBins=10.6,11,11.4 SurveyArea=1 SurveyRedshifts=0.5,1", runner(cluster.Run)},
	{job.Command{Name: "report"}, "Gather a folder's results in one page, beside the paper's",
		"ModelName=demo", runner(report.Run)},
	{job.Command{Name: "paper", Chains: true}, "Run the paper's whole chain, from haloes and observations to the report",
		"params/own-simulation.param", runPaper},
	{job.Command{Name: "pairs", PrintsTable: true}, "Count the pairs of any points in a periodic box",
		"PointFile=xyz.txt BoxSize=420 Statistic=wp Bins=log:0.1:20:14 PiMax=40", runner(points.Run)},
	{job.Command{Name: "simulate"}, "Draw galaxies for many parameters, and tabulate their summaries for infer",
		"BoxTable=boxes.csv Priors='Omega_m:uniform(0.2,0.4),HOD_LogMmin:uniform(12.5,13.2)'", runner(simulate.Run)},
	{job.Command{Name: "summarise"}, "Measure the spectra and voids of a box or a survey",
		"GalaxyFile=galaxies.csv RandomFile=randoms.csv", runner(simulate.Summarise)},
	{job.Command{Name: "infer"}, "Infer parameters from simulations and an observed summary",
		"ParameterTable=theta.csv SummaryTable=x.csv ObservedSummary=observed.csv Priors='uniform(-1,1),normal(0,0.3)'", runner(infer.Run)},
}

func (c command) help() string {
	keys := "Keys, with their defaults:"
	if c.Chains {
		keys = "It takes the keys of all its steps. These are the main ones, with their defaults:"
	}
	return fmt.Sprintf("%s.\n\nExample:\n  galaxynet %s %s\n\n%s\n%s", c.summary, c.Name, c.example, keys, params.Help(c.Name))
}

func runner[Results any](work func(*job.Job) (*Results, error)) func(mpi.Comm, job.Command, []string) error {
	return func(world mpi.Comm, c job.Command, arguments []string) error {
		return job.Run(world, c, arguments, work)
	}
}

// runPaper passes the arguments on, for each step of the chain.
func runPaper(world mpi.Comm, c job.Command, arguments []string) error {
	return job.Run(world, c, arguments, func(j *job.Job) (*paper.Results, error) { return paper.Run(j, arguments) })
}

// newRoot is the command line. A command that starts MPI sets world.
func newRoot(world *mpi.Comm) *cobra.Command {
	root := &cobra.Command{
		Use: "galaxynet",
		Long: "GalaxyNet puts galaxies into a dark matter simulation, " +
			"with a neural network that is fitted to observed statistics.",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting = false
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; keys take no dashes, as in Seed=2", err)
	})
	for _, c := range commands {
		root.AddCommand(&cobra.Command{
			Use:                   c.Name + " [PARAMETER_FILE] [Key=Value ...]",
			Short:                 c.summary,
			Long:                  c.help(),
			DisableFlagsInUseLine: true,
			RunE: func(_ *cobra.Command, arguments []string) (err error) {
				job.HandOver(c.Command, arguments)
				if *world, err = mpi.Start(); err != nil {
					return err
				}
				return c.run(*world, c.Command, arguments)
			},
		})
	}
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
	return root
}
