package main

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

// galaxynet runs a command that must succeed, and returns what it printed.
func galaxynet(t *testing.T, ranks int, arguments ...string) string {
	t.Helper()
	output, err := testkit.Launch(t, ranks, arguments...)
	if err != nil {
		t.Fatalf("%v: %v\n%s", arguments, err, output)
	}
	return output
}

const (
	results   = "output/galaxynet/"
	mockKeys  = results + "mock.param"
	bySwarm   = "Optimiser=swarm"
	quickFit  = "SwarmSteps=4"
	quickNet  = "TrainEpochs=4"
	fewLabels = "TrainThinning=500"
	allCores  = "Threads=0" // the program's default, but not the tests'
)

// The cosmology of the mocks and of the real box, and the constants of the activation SELU.
const (
	hubble      = 0.6777
	omegaMatter = 0.307
	baryonShare = 0.0485 / omegaMatter

	seluLambda = 1.0507009873554805
	seluAlpha  = 1.6732632423543772
)

// inNewMock moves to a new folder, and makes a small box there.
func inNewMock(t *testing.T, keys ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if keys == nil {
		keys = []string{"BoxSize=30", "OutputRedshifts=0.1,1,3"}
	}
	galaxynet(t, 1, append([]string{"mock"}, keys...)...)
}

type losses struct{ Total, SMF, FQ, SSFR, CSFRD, WP float64 }

type summary struct {
	Ranks, Threads, Cells, Evaluations int
	ResumedFromStep                    int `json:"resumed_from_step"`
	Synthetic                          bool
	Kernel                             string
	Loss                               losses
	StartLoss                          losses  `json:"start_loss"`
	HeldOut                            losses  `json:"held_out_loss"`
	ValidationError                    float64 `json:"validation_error"`
	TestError                          float64 `json:"test_error"`
}

func readSummary(t *testing.T, path string) (s summary) {
	t.Helper()
	testkit.Check(t, json.Unmarshal([]byte(testkit.Text(path)), &s))
	return s
}

type digestList map[string][sha256.Size]byte

// digests identifies the content of each file that matches.
func digests(globs ...string) digestList {
	all := digestList{}
	for _, glob := range globs {
		for _, path := range testkit.Must(filepath.Glob(glob)) {
			all[path] = sha256.Sum256(testkit.Must(os.ReadFile(path)))
		}
	}
	return all
}

func checkSameFiles(t *testing.T, got, want digestList) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Errorf("got the files %v, want %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	for path, digest := range want {
		if got[path] != digest {
			t.Errorf("%s differs", path)
		}
	}
}

// table is a whole catalogue.
type table struct {
	*catalogue.Snapshot
	rows []schema.Row
}

func readTable(path string) table {
	s := haloes.Open(path)[0]
	return table{s, haloes.Rows(s)}
}

func (t table) at(row int, field schema.Field) float64 { return float64(t.rows[row].Values[field]) }

// rewrite copies a catalogue of the folder of results to another file, with changes.
func rewrite(t *testing.T, name, path string, without schema.Fields, change func(*schema.Header, *schema.Block)) {
	t.Helper()
	source := readTable(results + name).Snapshot
	header := source.Header
	change(&header, new(schema.Block))
	copyRows := func(emit func(*schema.Block) error) error {
		return source.Read(mpi.Self, source.Fields, func(block *schema.Block) error {
			change(new(schema.Header), block)
			return emit(block)
		})
	}
	testkit.Must(catalogue.Write(mpi.Self, path, header, source.Fields&^without, catalogue.UnknownRows, copyRows))
}
