package testkit

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const launchedMark = "GALAXYNET_TEST_LAUNCHED"

// ProgramVariable names a built program for Command to run instead.
const ProgramVariable = "GALAXYNET_TEST_PROGRAM"

// Main serves as a package's TestMain. In a process that Launch started, it runs the program in
// place of the tests.
func Main(m *testing.M, program func()) {
	if os.Getenv(launchedMark) == "" {
		m.Run()
		return
	}
	program()
	os.Exit(0)
}

// Command is the program that was given to Main, under mpirun if there are several ranks. If it
// hangs, it is ended and the test fails.
func Command(t testing.TB, ranks int, arguments ...string) *exec.Cmd {
	t.Helper()
	words := append([]string{cmp.Or(os.Getenv(ProgramVariable), Must(os.Executable()))}, arguments...)
	if ranks > 1 {
		words = append([]string{cmp.Or(os.Getenv("MPIRUN"), "mpirun"), "-n", strconv.Itoa(ranks)}, words...)
	}
	deadline, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(deadline, words[0], words[1:]...)
	command.Cancel = func() error {
		t.Errorf("%v hangs", words)
		return command.Process.Signal(syscall.SIGTERM) // which mpirun passes on
	}
	command.WaitDelay = 10 * time.Second
	command.Env = append(os.Environ(), launchedMark+"=1", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe", "OMPI_MCA_odls_base_sigkill_timeout=0")
	return command
}

// Launch runs a Command, and returns all that it printed.
func Launch(t testing.TB, ranks int, arguments ...string) (string, error) {
	t.Helper()
	output, err := Command(t, ranks, arguments...).CombinedOutput()
	return string(output), err
}
