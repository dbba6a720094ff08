package job

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

// step runs a job as paper does, one after another in the same process.
func step(t *testing.T, work func(*Job) error) error {
	return Run(mpi.Self, Command{Name: "step"}, []string{"OutputDir=" + t.TempDir(), "Threads=1"}, func(j *Job) (*struct{}, error) {
		testkit.Check(t, j.Prepare())
		return nil, work(j)
	})
}

func resumable(j *Job) error {
	run, err := Resume[int](j, func() checkpoint.Settings { return nil })
	if err != nil {
		return err
	}
	return run.Reached()
}

func TestASignalInOneStepStopsTheNext(t *testing.T) {
	testkit.Check(t, step(t, func(*Job) error {
		err := syscall.Kill(os.Getpid(), syscall.SIGUSR1)
		for err == nil && len(signals) == 0 {
			time.Sleep(time.Millisecond)
		}
		return err
	}))
	stopped, _ := errors.AsType[Stopped](step(t, resumable))
	<-signals
	if stopped.Status != Interrupted {
		t.Errorf("the next step ended with %+v", stopped)
	}
}

func TestAStepWithNothingToSaveCanBeTerminated(t *testing.T) {
	const asChild = "GALAXYNET_TEST_CHILD"
	if os.Getenv(asChild) != "" {
		testkit.Check(t, step(t, resumable))
		testkit.Check(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
		time.Sleep(10 * time.Second)
		return
	}
	child := exec.Command(os.Args[0], "-test.run="+t.Name())
	child.Env = append(os.Environ(), asChild+"=yes", "TMPDIR="+t.TempDir())
	if err := child.Run(); err == nil || !strings.Contains(err.Error(), "terminated") {
		t.Errorf("it ended with %v", err)
	}
}
