package main

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"galaxynet/src/commands/job"
	"galaxynet/src/testkit"
)

const (
	checkpointFile = results + "fit.checkpoint"
	pollInterval   = 5 * time.Millisecond
)

func fitKeys(more ...string) []string {
	return append([]string{"fit", mockKeys, "TrainEpochs=3", fewLabels, "Thinning=50", "Optimiser=swarm", "SwarmStop=0"}, more...)
}

func fitted() digestList {
	return digests(results+"model.json", results+"supervised.json", results+"fit.csv")
}

// uninterrupted returns the results of a fit, and removes them.
func uninterrupted(t *testing.T, arguments []string) digestList {
	t.Helper()
	galaxynet(t, 1, arguments...)
	return removeFitted(t)
}

func removeFitted(t *testing.T) digestList {
	t.Helper()
	want := fitted()
	for path := range want {
		testkit.Check(t, os.Remove(path))
	}
	return want
}

func status(err error) int {
	if exit, is := errors.AsType[*exec.ExitError](err); is {
		return exit.ExitCode()
	}
	return 0
}

func stopEarly(t *testing.T, ranks, want int, arguments ...string) {
	t.Helper()
	if output, err := testkit.Launch(t, ranks, arguments...); status(err) != want || !strings.Contains(output, "stopped early") {
		t.Fatalf("%v\n%s", err, output)
	}
}

func awaitCheckpoint(t *testing.T) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(pollInterval) {
		if _, err := os.Stat(checkpointFile); err == nil {
			return
		} else if time.Since(start) > testkit.Patience {
			t.Fatal(err)
		}
	}
}

func TestStoppingAfterEveryStepOnOtherRanksChangesNoBit(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	for _, thinning := range []string{"Thinning=50", "Thinning=0"} {
		keys := []string{"fit", mockKeys, "TrainEpochs=3", fewLabels, thinning, bySwarm, "SwarmSteps=6", "SwarmParticles=10"}
		want := uninterrupted(t, keys)
		const epochs, steps = 3, 6
		for i := range epochs + steps - 1 {
			stopEarly(t, 1+i%3, job.Interrupted, append(keys, "TimeLimit=0")...)
		}
		if len(fitted()) != 0 {
			t.Error("a stopped run left results")
		}
		galaxynet(t, 2, keys...)
		checkSameFiles(t, fitted(), want)
		if s := readSummary(t, results+"fit.json"); s.ResumedFromStep != 5 || s.Evaluations != 60 || len(digests(checkpointFile)) != 0 {
			t.Errorf("%+v", s)
		}
		removeFitted(t)
	}

	training := []string{"train", mockKeys, "TrainEpochs=3", fewLabels}
	want := uninterrupted(t, training)
	stopEarly(t, 2, job.Interrupted, append(training, "TimeLimit=0")...)
	galaxynet(t, 1, training...)
	checkSameFiles(t, fitted(), want)
}

// killAfterProgress kills a fit some time after it has written a new checkpoint, and reports whether it was still running.
func killAfterProgress(t *testing.T, delay time.Duration, arguments []string) bool {
	t.Helper()
	before, _ := os.ReadFile(checkpointFile) // there may be none
	command := testkit.Command(t, 1, arguments...)
	testkit.Check(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for now := before; bytes.Equal(now, before); now, _ = os.ReadFile(checkpointFile) {
		select {
		case err := <-ended:
			testkit.Check(t, err)
			return false
		case <-time.After(pollInterval):
		}
	}
	time.Sleep(delay)
	if err := command.Process.Kill(); !errors.Is(err, os.ErrProcessDone) {
		testkit.Check(t, err)
	}
	return <-ended != nil
}

func TestKillsAtRandomMomentsChangeNoBit(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	keys := fitKeys("SwarmSteps=80", "SwarmParticles=16", "CheckpointInterval=0")
	want := uninterrupted(t, keys)
	random := rand.New(rand.NewPCG(1, 2))
	const kills, longestDelay = 10, 30 * time.Millisecond // a few steps
	for range kills {
		if !killAfterProgress(t, time.Duration(random.Int64N(int64(longestDelay))), keys) {
			break
		}
	}
	galaxynet(t, 2, keys...)
	checkSameFiles(t, fitted(), want)
}

func TestSignalsAndTheStopFileSaveAndStop(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	keys := fitKeys("SwarmSteps=100000", "CheckpointInterval=0.1")
	for _, c := range []struct {
		ranks  int
		signal syscall.Signal
	}{{1, syscall.SIGTERM}, {1, syscall.SIGUSR1}, {2, syscall.SIGUSR1}} {
		command := testkit.Command(t, c.ranks, keys...)
		messages := new(strings.Builder)
		command.Stderr = messages
		testkit.Check(t, command.Start())
		awaitCheckpoint(t)
		testkit.Check(t, command.Process.Signal(c.signal))
		// The mpirun of MPICH 4 reports 0 once it has passed a signal on.
		err := command.Wait()
		if c.ranks == 1 && status(err) != job.Interrupted || !strings.Contains(messages.String(), "stopped early, at a signal") {
			t.Errorf("%+v: %v\n%s", c, err, messages)
		}
		testkit.Check(t, os.Remove(checkpointFile))
	}
	testkit.Check(t, os.WriteFile(results+"stop", nil, 0o600))
	stopEarly(t, 2, job.Asked, keys...)
	stopEarly(t, 2, job.Interrupted, append(keys, "TimeLimit=0")...) // so the file is gone
}

func TestACheckpointIsNeitherMisusedNorLost(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	keys := fitKeys("TimeLimit=0")
	stopEarly(t, 1, job.Interrupted, keys...)
	before := digests(checkpointFile)
	testkit.Check(t, os.WriteFile("fq.dat", []byte(strings.Replace(testkit.Text(results+"mock.fq.dat"), " 0.05 ", " 0.06 ", 1)), 0o600))
	for key, message := range map[string]string{
		"Seed=2": "differs in: Seed", "Layers=8": "differs in: Layers", "FQfileName=fq.dat": "differs in: the observations",
		"Orphans=no": "differs in: the haloes",
	} {
		refuse(t, 2, append(keys, key), "fit.checkpoint", message)
	}

	// A limit on the size of files stands for a full disk.
	full := testkit.Command(t, 1, keys...)
	full.Path = testkit.Must(exec.LookPath("sh"))
	full.Args = append([]string{"sh", "-c", `ulimit -f 2 && exec "$@"`, "sh"}, full.Args...)
	output, _ := full.CombinedOutput()
	testkit.Refused(t, errors.New(string(output)), "cannot write "+checkpointFile, "file too large")
	checkSameFiles(t, digests(checkpointFile), before)

	whole := testkit.Must(os.ReadFile(checkpointFile))
	whole[len(whole)/2]++
	testkit.Check(t, os.WriteFile(checkpointFile, whole, 0o600))
	refuse(t, 2, keys, "fit.checkpoint is cut off or damaged")
}

func TestARankThatDiesEndsTheJob(t *testing.T) {
	if testkit.RanApart(t) {
		return
	}
	inNewMock(t)
	marker := "SwarmSteps=99991"
	command := testkit.Command(t, 3, fitKeys(marker, "CheckpointInterval=0")...)
	testkit.Check(t, command.Start())
	awaitCheckpoint(t)
	for _, path := range testkit.Must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		line, _ := os.ReadFile(path) // the process may have ended
		folder, _ := os.Readlink(filepath.Dir(path) + "/cwd")
		if strings.HasPrefix(string(line), testkit.Must(os.Executable())) && strings.Contains(string(line), marker) &&
			folder == testkit.Must(os.Getwd()) {
			testkit.Check(t, exec.Command("sh", "-c", `kill -KILL "$0"`, filepath.Base(filepath.Dir(path))).Run())
			break
		}
	}
	if err := command.Wait(); status(err) <= 0 { // if the others go on, Command fails the test
		t.Errorf("the job ended with %v", err)
	}
	stopEarly(t, 1, job.Interrupted, fitKeys(marker, "TimeLimit=0")...)
}
