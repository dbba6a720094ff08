package testkit

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const launchedMark = "GALAXYNET_TEST_LAUNCHED"

// ProgramVariable names a built program for Command to run instead.
const ProgramVariable = "GALAXYNET_TEST_PROGRAM"

const (
	// Patience is how long a test waits before it takes a process to hang.
	Patience = 3 * time.Minute
	// timeToEnd is how long such a process then has before it is killed.
	timeToEnd = 10 * time.Second
)

// openMPISettings let many small jobs share a few cores. Other MPIs ignore them.
var openMPISettings = []string{
	"OMPI_ALLOW_RUN_AS_ROOT=1",
	"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
	// There may be more ranks than cores, in Open MPI 4 and 5.
	"OMPI_MCA_rmaps_base_oversubscribe=1",
	"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
	// Jobs do not all crowd onto the first cores, and a rank that waits gives up its core.
	"OMPI_MCA_hwloc_base_binding_policy=none",
	"PRTE_MCA_hwloc_default_binding_policy=none",
	"OMPI_MCA_mpi_yield_when_idle=1",
	// All ranks are on this machine, so no time goes into looking for network cards.
	"HWLOC_COMPONENTS=-pci,-linuxio,-opencl,-gl",
	// A job that fails ends at once.
	"OMPI_MCA_odls_base_sigkill_timeout=0",
}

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

// Command is the program that was given to Main, under mpirun if there are several ranks. Each has one
// thread, unless an argument gives Threads (0 for the program's default). If it hangs, it is ended and the test fails.
func Command(t testing.TB, ranks int, arguments ...string) *exec.Cmd {
	t.Helper()
	words := append([]string{cmp.Or(os.Getenv(ProgramVariable), Must(os.Executable()))}, arguments...)
	if ranks > 1 {
		words = append([]string{cmp.Or(os.Getenv("MPIRUN"), "mpirun"), "-n", strconv.Itoa(ranks)}, words...)
	}
	deadline, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), Patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(deadline, words[0], words[1:]...)
	command.Cancel = func() error {
		t.Errorf("%v hangs", words)
		return command.Process.Signal(syscall.SIGTERM) // which mpirun passes on
	}
	command.WaitDelay = timeToEnd
	command.Env = slices.Concat(os.Environ(), openMPISettings, []string{launchedMark + "=1"})
	if !slices.ContainsFunc(arguments, func(key string) bool { return strings.HasPrefix(key, "Threads=") }) {
		// Other tests have the other cores, and threads that poll for work would only take time from them.
		command.Env = append(command.Env, "GOMAXPROCS=1")
	}
	if ranks > 1 {
		// Launchers that start at the same moment would race to make one folder for their sessions.
		command.Env = append(command.Env, "OMPI_MCA_orte_tmpdir_base="+t.TempDir())
	}
	return command
}

// Launch runs a Command, and returns all that it printed.
func Launch(t testing.TB, ranks int, arguments ...string) (string, error) {
	t.Helper()
	output, err := Command(t, ranks, arguments...).CombinedOutput()
	return string(output), err
}
