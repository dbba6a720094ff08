package testkit

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// apartMark is set in the process that RanApart starts for a test.
const apartMark = "GALAXYNET_TEST_APART"

// RanApart runs a top-level test in a process of its own, in parallel with others. The test may then use t.Chdir and
// t.Setenv, which t.Parallel forbids. It must begin with:
//
//	if testkit.RanApart(t) {
//		return
//	}
//
// The process that reports true has passed the other's failure or skip on to t. To debug a test in one process, set
// GALAXYNET_TEST_APART.
func RanApart(t *testing.T) bool {
	t.Helper()
	if os.Getenv(apartMark) != "" {
		return false
	}
	os.Getenv(dataVariable) // go test's cache knows only the variables that this process reads
	t.Parallel()

	pattern := "^" + t.Name() + "$"
	if _, subtests, given := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); given {
		pattern += "/" + subtests
	}
	command := exec.CommandContext(t.Context(), Must(os.Executable()), "-test.v", "-test.run="+pattern)
	if deadline, limited := t.Deadline(); limited {
		command.Args = append(command.Args, "-test.timeout="+time.Until(deadline).String())
	}
	command.Env = append(os.Environ(), apartMark+"=1")
	printed, err := command.CombinedOutput()

	t.Logf("%.1f s of processor time", (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())

	output := string(printed)
	switch {
	case err != nil:
		t.Errorf("%v\n%s", err, output)
	case strings.Contains(output, "--- SKIP: "+t.Name()+" "):
		t.Skip(output)
	case !strings.Contains(output, "--- PASS: "+t.Name()+" "):
		t.Errorf("the test did not run:\n%s", output)
	}
	return true
}
