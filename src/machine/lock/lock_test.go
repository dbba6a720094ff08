package lock

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"galaxynet/src/testkit"
)

func request(folder string, silence time.Duration) Request {
	return Request{Folder: folder, Name: ".lock", Command: "fit", Silence: silence, Tell: func(string, ...any) {}}
}

// holdElsewhere takes the lock as a task of a Slurm job on another machine would.
func holdElsewhere(t *testing.T, folder string) *Lock {
	t.Helper()
	l := testkit.Must(Acquire(request(folder, time.Hour)))
	other := owner{Command: "fit", Host: "node7", Machine: "node7", Process: 1, SlurmJob: " 42"}
	testkit.Check(t, os.WriteFile(filepath.Join(l.Staging(), ownerName), testkit.Must(json.Marshal(other)), 0o600))
	return l
}

func stage(t *testing.T, l *Lock, text string, names ...string) {
	t.Helper()
	for _, name := range names {
		testkit.Check(t, os.WriteFile(filepath.Join(l.Staging(), name), []byte(text), 0o600))
	}
}

// checkFolder compares all files, as "name:text".
func checkFolder(t *testing.T, folder string, want ...string) {
	t.Helper()
	var got []string
	for _, entry := range testkit.Must(os.ReadDir(folder)) {
		text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		got = append(got, entry.Name()+":"+string(text))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the folder has %v, want %v", got, want)
	}
}

func TestOneHolderAtATime(t *testing.T) {
	patient := request(t.TempDir(), time.Hour)
	patient.Patience = time.Hour
	var holders atomic.Int64
	var runs sync.WaitGroup
	for range 30 {
		runs.Go(func() {
			l := testkit.Must(Acquire(patient))
			defer l.Release()
			if holders.Add(1) != 1 {
				t.Error("two runs hold the lock")
			}
			stage(t, l, "whole", "a")
			if err := l.Publish(Changes{Add: []string{"a"}}); err != nil {
				t.Error(err)
			}
			holders.Add(-1)
		})
	}
	runs.Wait()
	checkFolder(t, patient.Folder, "a:whole")
}

func TestALiveRunOnAnotherMachineKeepsItsFolder(t *testing.T) {
	folder := t.TempDir()
	defer holdElsewhere(t, folder).Release()
	t.Setenv("SLURM_JOB_ID", "42") // another step of the same job
	t.Setenv("SLURM_RESTART_COUNT", "")
	_, err := Acquire(request(folder, time.Hour))
	testkit.Refused(t, err, "in use", "galaxynet fit", "node7")
}

func TestASilentRunLosesItsFolderAndCannotPublish(t *testing.T) {
	folder := t.TempDir()
	suspended := holdElsewhere(t, folder)
	suspended.stopHeartbeat()
	suspended.stopHeartbeat = func() {}
	stage(t, suspended, "first", "a")

	next := testkit.Must(Acquire(request(folder, time.Millisecond)))
	stage(t, next, "second", "a")
	testkit.Check(t, next.Publish(Changes{Add: []string{"a"}}))
	testkit.Refused(t, suspended.Explain(suspended.Publish(Changes{Add: []string{"a"}})), "has lost")
	testkit.Refused(t, suspended.Explain(suspended.Replace("a")), "has lost")
	suspended.Release()
	if holder := testkit.Must(next.holder()); holder != next.token {
		t.Error("the first run freed the lock of the second")
	}
	next.Release()
	checkFolder(t, folder, "a:second")
}

func TestARequeuedJobCompletesWhatItsKilledRunWasPublishing(t *testing.T) {
	folder := t.TempDir()
	killed := holdElsewhere(t, folder)
	killed.stopHeartbeat()
	stage(t, killed, "old", "a", "b", "c")
	testkit.Check(t, killed.Publish(Changes{Add: []string{"a", "b", "c"}}))
	stage(t, killed, "new", "a", "b", "unlisted")
	stage(t, killed, `{"Add": ["a", "b"], "Remove": ["c"]}`, journalName)
	testkit.Check(t, killed.Replace("a"))
	if !Unfinished(folder, ".lock") {
		t.Error("the mix is taken for whole")
	}

	t.Setenv("SLURM_CLUSTER_NAME", "")
	t.Setenv("SLURM_JOB_ID", "42")
	t.Setenv("SLURM_RESTART_COUNT", "1")
	testkit.Must(Acquire(request(folder, time.Hour))).Release()
	checkFolder(t, folder, "a:new", "b:new")
}
