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

// Launch runs the program that was given to Main, under mpirun if there are several ranks, and
// returns all that it printed. A run that hangs fails the test.
func Launch(t testing.TB, ranks int, arguments ...string) (string, error) {
	t.Helper()
	words := append([]string{Must(os.Executable())}, arguments...)
	if ranks > 1 {
		words = append([]string{cmp.Or(os.Getenv("MPIRUN"), "mpirun"), "-n", strconv.Itoa(ranks)}, words...)
	}
	deadline, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(deadline, words[0], words[1:]...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) } // which mpirun passes on
	command.Env = append(os.Environ(), launchedMark+"=1", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe", "OMPI_MCA_odls_base_sigkill_timeout=0")
	output, err := command.CombinedOutput()
	if deadline.Err() != nil {
		t.Fatalf("%v hangs:\n%s", words, output)
	}
	return string(output), err
}
