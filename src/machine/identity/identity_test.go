package identity

import (
	"os"
	"strings"
	"testing"
	"time"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/testkit"
)

func digestOf(path string, threadCount int) string {
	files := []File{Stat(path)}
	Digest(mpi.Self, threads.NewPool(threadCount), files)
	return files[0].Digest
}

func TestASmallFileHasItsSHA256(t *testing.T) {
	for text, want := range map[string]string{
		"abc": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
		"":    "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	} {
		if got := digestOf(testkit.Write(t, "small", text), 1); got != want {
			t.Errorf("%q has %s", text, got)
		}
	}
	if digestOf("absent", 1)+digestOf(t.TempDir(), 1) != "" {
		t.Error("what is no file has a digest")
	}
}

func TestALargeFileIsKnownByEveryByteAndNothingElse(t *testing.T) {
	text := strings.Repeat("0123456789", (2*chunkSize+100)/10)
	path := testkit.Write(t, "large", text)
	want := digestOf(path, 1)
	const stored = "9a0bb7b9aebdc1133c8753dfefaf8dce21fbf2a4c54fa1b0be852c0e9de42eda"
	if want != stored {
		t.Errorf("got %s, but stored results have %s", want, stored)
	}
	testkit.Check(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
	if digestOf(path, 3) != want {
		t.Error("the digest depends on the threads or the file's time")
	}
	for _, place := range []int{0, chunkSize, len(text) - 1} {
		if digestOf(testkit.Write(t, "other", text[:place]+"x"+text[place+1:]), 2) == want {
			t.Errorf("byte %d does not count", place)
		}
	}
}
