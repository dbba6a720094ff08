// Package job is what every command shares: its ranks and threads, its messages, its clock and
// its folder of results.
package job

import (
	"cmp"
	"fmt"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"galaxynet/kernels"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/identity"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/spool"
	"galaxynet/src/machine/threads"
)

// Command names a kind of job.
type Command struct {
	Name string
	// PrintsTable says that its results go to the standard output, where its messages must be comments.
	// It writes only its record, and so may run beside others in one folder.
	PrintsTable bool
	// Chains says that it runs other commands, which may take a GPU.
	Chains bool
	// Step says that another command runs it, and passes on the keys of all its steps.
	Step bool
}

// Job is one run of one command, on one rank.
type Job struct {
	*params.Parameters
	World  mpi.Comm
	Pool   *threads.Pool
	Device device.Device

	command   Command
	started   time.Time
	settled   []func(used *params.Parameters)
	seconds   map[string]float64
	synthetic bool
	hold      hold
	folder    folder
	origin    origin
	scratch   spool.File
	opened    []*catalogue.Snapshot
}

// Version is the commit that the program was built from, and says if the sources differed from it.
func Version() string {
	settings := map[string]string{}
	if info, found := debug.ReadBuildInfo(); found {
		for _, setting := range info.Settings {
			settings[setting.Key] = setting.Value
		}
	}
	if settings["vcs.modified"] == "true" {
		return settings["vcs.revision"] + "-modified"
	}
	return cmp.Or(settings["vcs.revision"], "unknown")
}

// Run parses the arguments and does the work, on every rank. The work's results, which may be
// nil, join the summary. Files appear only if all goes well, and any error is the same on all ranks.
func Run[Results any](world mpi.Comm, command Command, arguments []string, work func(*Job) (*Results, error)) error {
	j, err := start(world, command, arguments)
	if err != nil {
		return err
	}
	if err := j.takeFolder(); err != nil {
		return err
	}
	defer j.leaveFolder()
	return j.explain(j.perform(work))
}

// Step is a command as a part of a chain.
type Step struct {
	Command   string
	Arguments []string
	// Keys makes the step's keys from those that the arguments give.
	Keys func(given params.Parameters) params.Parameters
	// ChainKeys is the digest that the step's record states.
	ChainKeys string
}

// RunStep is Run for a step of a chain, in the folder that the chain's job holds.
func (j *Job) RunStep[Results any](s Step, work func(*Job) (*Results, error)) error {
	step, err := start(j.World, Command{Name: s.Command, Step: true}, s.Arguments)
	if err != nil {
		return err
	}
	step.Parameters = new(s.Keys(*step.Parameters))
	step.NoteParameterFile()
	step.hold = j.hold
	step.origin.chainKeys = s.ChainKeys
	if err := step.perform(work); err != nil {
		return err
	}
	j.adopt(step.origin)
	return nil
}

func start(world mpi.Comm, command Command, arguments []string) (*Job, error) {
	j := &Job{World: world, command: command, started: time.Now(), seconds: map[string]float64{}}
	j.origin.files = map[string]identity.File{}
	signal.Notify(signals, syscall.SIGUSR1)
	keys, spare, err := command.parse(arguments)
	j.Parameters = keys
	if err == nil {
		err = checkModelName(j.ModelName)
	}
	if err := world.Agree(err); err != nil {
		return nil, err
	}
	if err := j.chooseKernels(); err != nil {
		return nil, err
	}
	size := threads.Cores(func(counts []int64) { world.SumOnNode(counts) })
	if j.Threads > 0 {
		size = j.Threads
	}
	j.Pool = threads.NewPool(size)
	j.Printf("galaxynet %s: %s of %s, %s kernels", command.Name, plural(world.Size, "rank"), plural(size, "thread"), kernels.Name())
	if j.Ignored != nil {
		j.Printf("Ignored, as only EMERGE uses them: %s", strings.Join(j.Ignored, ", "))
	}
	if spare != nil {
		j.Printf("Ignored, as this run of %s does not use them: %s", command.Name, strings.Join(spare, ", "))
	}
	if err := j.chooseDevice(); err != nil {
		return nil, err
	}
	j.NoteParameterFile()
	return j, nil
}

// perform does the work, and publishes what it has staged.
func (j *Job) perform[Results any](work func(*Job) (*Results, error)) error {
	j.scratch.Folder = j.Path("")
	defer j.scratch.Close()
	results, err := work(j)
	if err == nil {
		err = j.checkRepeats()
	}
	if err != nil {
		return err
	}
	defer signal.Reset(syscall.SIGTERM) // the next step of a chain may have nothing to save
	if err := j.identifyInputs(); err != nil {
		return err
	}
	return j.World.OnRoot(func() error { return j.finish(results) })
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Printf prints a line, once for all ranks.
func (j *Job) Printf(format string, values ...any) {
	text := fmt.Sprintf(format, values...)
	if j.command.PrintsTable {
		text = "# " + strings.ReplaceAll(text, "\n", "\n# ")
	}
	if j.World.Rank == 0 {
		fmt.Println(text)
	}
}

// Time starts the clock of a stage, and returns the function that stops it.
func (j *Job) Time(stage string) (stop func()) {
	start := time.Now()
	return func() { j.seconds[stage] += time.Since(start).Seconds() }
}

// MarkSynthetic notes that the results come from made-up haloes.
func (j *Job) MarkSynthetic() { j.synthetic = true }

// Synthetic reports whether they do.
func (j *Job) Synthetic() bool { return j.synthetic }
