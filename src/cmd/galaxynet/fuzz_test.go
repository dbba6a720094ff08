package main

import (
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"galaxynet/kernels"
	"galaxynet/src/commands/features"
	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/fitting/loss"
	obs "galaxynet/src/fitting/observations"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/formats/params"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/haloes/cosmology"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/testkit"
	"galaxynet/src/testkit/haloes"
)

// fuzzFile gives read each file in turn. It may refuse one, but not panic, hang (which go test
// notices after ten seconds) or take much memory.
func fuzzFile(f *testing.F, read func(t *testing.T, path string), seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, content []byte) {
		testkit.Check(t, os.WriteFile(path, content, 0o600))
		before := allocated()
		read(t, path)
		if bytes := allocated() - before; bytes > 256<<20 {
			t.Errorf("a file of %d bytes took %d MB", len(content), bytes>>20)
		}
	})
}

func FuzzParameters(f *testing.F) {
	fuzzFile(f, func(t *testing.T, path string) {
		p, err := params.Parse([]string{path})
		if err != nil {
			return
		}
		recorded := p.Format("fit")
		testkit.Check(t, os.WriteFile(path, []byte(recorded), 0o600))
		if again, err := params.Parse([]string{path}); err != nil || again.Format("fit") != recorded {
			t.Errorf("what was recorded does not read back: %v\n%s", err, recorded)
		}
	}, "Optimiser swarm\nModelName 'a b' % c\nBins = log:0.1:20:14\nSeed: 1e3\nOrphans no\nHaloFiles \"a\\tb\"\nVerbose 1\n")
}

func FuzzObservations(f *testing.F) {
	var snapshots []*shard.Snapshot
	for _, scale := range []float64{1, 0.9, 0.5} {
		header := schema.Header{Scale: scale, BoxSize: 100, Cosmology: cosmology.Paper}
		snapshots = append(snapshots, &shard.Snapshot{Header: header, Total: 1e6})
	}
	keys := params.Defaults().Loss
	fuzzFile(f, func(t *testing.T, path string) {
		for statistic := range obs.Statistics {
			var files params.Observations
			*obs.Paths(&files)[statistic] = path
			set, err := obs.Read(files, 0.7)
			if err != nil {
				continue
			}
			set.AddGlobalErrors(keys)
			if cells, err := loss.NewCells(set, keys, snapshots); err == nil {
				if total := cells.Score(make([]float64, len(cells.List))).Total(); total-total != 0 {
					t.Errorf("as %v, the file makes the loss %v", statistic, total)
				}
			}
		}
	}, "# 2 0 0.2 0 0.7 a\n9 -2 -1.9 -2.1 1\n10 -3 -2.9 -3.2 1\nEND\n", "# 1 0.8 1.2 0.1 1 b\n10.5 0.4 0.1 1\n",
		"# 1 0 0.7 c\n1 10 -9 0.1 0.2 1\n", "# 1 0 0.7 d\n1 -1.2 0.1 0.1 1\n", "0.08\n# 2 10 10.5 10 0.1 1 e\n0.5 100 10 1\n5 20 3 2\n")
}

func binaryTree() string {
	type row struct {
		ID, Descendant, Host uint32
		Progenitors, Main    uint16
		Values               [11]float32
	}
	file := testkit.Must(binary.Append(nil, binary.LittleEndian, []uint32{4, 1, 4, 4, 3, 4, 4, 9, 4, 3 * 60}))
	file = testkit.Must(binary.Append(file, binary.LittleEndian, []row{
		{10, 0, 0, 2, 1, [11]float32{1, 9e11, 200, 10, 0.03, 1, 2, 3}}, {5, 10, 0, 0, 1, [11]float32{0.5, 6e11, 150, 8, 0.03, 1, 2, 3}},
		{6, 10, 5, 0, 0, [11]float32{0.5, 2e11, 100, 8, 0.03, 1, 2, 3.1}},
	}))
	return string(binary.LittleEndian.AppendUint32(file, 3*60))
}

// FuzzHaloes takes catalogues and trees through the whole of features.
func FuzzHaloes(f *testing.F) {
	const (
		columns = "#scale(0) id(1) desc_id(2) num_prog(3) upid(4) Mvir(5) Rvir(6) rs(7) mmp?(8) " +
			"x(9) y(10) z(11) vx(12) vy(13) vz(14) Spin(15)\n"
		box  = "#Omega_M = 0.307; Omega_L = 0.693; h0 = 0.6777\n#Full box size = 30.0 Mpc/h\n"
		rest = " 1 2 3 4 5 6 0.03\n"
	)
	seeds := []string{
		columns + box + "1\n#tree 9\n1.0 9 -1 2 -1 9e11 200 20 1" + rest +
			"0.5 5 9 0 4 2e11 100 20 0" + rest + "0.5 4 9 0 -1 6e11 150 20 1" + rest,
		"#ID DescID Mvir Rvir Rs X Y Z VX VY VZ Spin\n#a = 0.5\n#Om = 0.307; Ol = 0.693; h = 0.6777\n" +
			"#Box size: 30 Mpc/h\n7 -1 1e12 200 20" + rest,
		"rockstarId,upId,scale,Mvir,Rvir,Rs,x,y,z,vx,vy,vz,spin\n7,-1,0.5,1e12,200,20" + strings.ReplaceAll(rest, " ", ","),
		binaryTree(),
	}
	fuzzFile(f, func(t *testing.T, path string) {
		folder := t.TempDir()
		console := os.Stdout
		os.Stdout = nil
		err := job.Run(mpi.Self, job.Command{Name: "features"}, []string{"HaloFiles=" + path, "OutputDir=" + folder, "Threads=1",
			"HubbleParam=0.6777", "Omega0=0.307", "OmegaLambda=0.693", "BoxSize=30"}, features.Run)
		os.Stdout = console
		if err == nil {
			for _, s := range haloes.Open(folder + "/*/features.*.h5") {
				haloes.Rows(s) // what was written can be read
			}
		} else if slices.Contains(seeds, testkit.Text(path)) {
			t.Error(err)
		}
	}, seeds...)
}

func FuzzModel(f *testing.F) {
	small := testkit.Must(network.New(params.Training{Layers: "1", Features: "Halo_mass"}, schema.HaloFields, 1))
	small.Ensemble = [][]float64{small.Parameters}
	small.TrainedOn = &network.Domain{Snapshots: []network.SnapshotDomain{{Ranges: map[string][2]float32{"Halo_mass": {1, 2}}}}}
	block := &schema.Block{Rows: 1}
	fuzzFile(f, func(_ *testing.T, path string) {
		model, err := network.Read(path)
		if err != nil {
			return
		}
		header := schema.Header{Scale: 1}
		tile := make([]kernels.Row, len(model.Features))
		model.Encoder(header).Encode(tile, 0, block, 0, 1)
		model.Range(header).Mark(block)
		for _, m := range append(model.Members(), model) {
			m.Pack().Forward(kernels.NewWorkspace(m.Shape), tile, nil)
		}
	}, strings.Join(strings.Fields(string(testkit.Must(small.JSON()))), ""))
}

func FuzzCheckpoint(f *testing.F) {
	state := &adam.State{Parameters: []float64{1, 2}}
	whole := testkit.Must(checkpoint.File[adam.State]{Settings: checkpoint.Settings{"a": "b"}, State: state}.Encode())
	fuzzFile(f, func(t *testing.T, path string) {
		content := []byte(testkit.Text(path))
		if _, err := checkpoint.Decode[adam.State](path, content); err == nil && string(content) != string(whole) {
			t.Error("a damaged checkpoint was taken")
		}
		digest := sha256.Sum256(content)
		_, _ = checkpoint.Decode[adam.State](path, append(content, digest[:]...)) // with a true checksum it gets further
	}, string(whole), string(whole[:len(whole)-sha256.Size]))
}
