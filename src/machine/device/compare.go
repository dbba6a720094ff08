package device

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
)

// PaperShape is the default network's.
var PaperShape = kernels.Shape{Features: 8, Hidden: []int{16, 16, 16, 16, 8, 8}, Wide: true}

// WideShape takes the kernel for layers of over 16 nodes.
var WideShape = kernels.Shape{Features: 10, Hidden: []int{64, 37, 5}}

// Trial is made-up work for a device.
type Trial struct {
	Networks   []*kernels.Network
	Population Population
	Batch      [][]kernels.Row
	Leaves     []kernels.Leaf
}

// NewTrial draws networks whose galaxies lie within the grid, haloes for them, and points.
func NewTrial(shape kernels.Shape, networks, haloes, leaves int) *Trial {
	t, random := new(Trial), rand.New(rand.NewPCG(1, 2))
	rows := func(n int) []kernels.Row {
		made := make([]kernels.Row, n)
		for i := range n * kernels.TileSize {
			made[i/kernels.TileSize][i%kernels.TileSize] = random.Float32() - 0.5
		}
		return made
	}
	for range networks {
		var parameters []float64
		for _, l := range shape.Layers() {
			for range (l.Inputs + 1) * l.Nodes {
				parameters = append(parameters, random.NormFloat64()/math.Sqrt(float64(l.Inputs+1)))
			}
		}
		network := kernels.NewNetwork(shape, [kernels.Outputs]kernels.Affine{{Scale: 1, Offset: 10}, {Scale: 1, Offset: 0}})
		network.SetParameters(parameters)
		network.Capped = true
		t.Networks = append(t.Networks, network)
	}
	t.Population = Population{
		Haloes: haloes, Tiles: rows(kernels.Tiles(haloes) * shape.Features), Samples: []Sample{{9.5, 10}, {10, 13}},
		NewGrid: func() *kernels.Grid {
			return kernels.NewGrid(kernels.Axis{First: 4, Step: 0.025, Nodes: 440}, kernels.Axis{First: -11, Step: 0.06, Nodes: kernels.GridColumns})
		},
	}
	for range haloes {
		t.Population.Weights, t.Population.MassErrors = append(t.Population.Weights, random.Int32N(9)), append(t.Population.MassErrors, random.Float32()-0.5)
		t.Population.Ceiling.PeakMasses = append(t.Population.Ceiling.PeakMasses, 9+2*random.Float32())
	}
	t.Population.Ceiling.LogRate = -10 // which holds about half of the galaxies
	for range 4 {
		tile := rows(shape.Features + kernels.Outputs + 1)
		for i := range kernels.TileSize { // labels so far off that rounding cannot change an error's sign
			tile[shape.Features][i], tile[shape.Features+1][i], tile[shape.Features+2][i] = -99, 99, 3*random.Float32()
		}
		t.Batch = append(t.Batch, tile)
	}
	for i := range leaves {
		leaf := kernels.Leaf{Points: kernels.LeafSize - int32(i/(leaves-1))*5, Centre: [3]uint32{1 << 31, 1 << 31, 1 << 31}, Half: [3]uint32{1 << 31, 1 << 31, 1 << 31}}
		for k := range kernels.LeafSize {
			leaf.X[k], leaf.Y[k], leaf.Z[k] = random.Uint32(), random.Uint32(), random.Uint32()
		}
		t.Leaves = append(t.Leaves, leaf)
	}
	return t
}

// Forward gives the log masses and log SFRs of the first network.
func (t *Trial) Forward(d Device, precision Precision) (logs []float64) {
	outputs := make([][kernels.Outputs]kernels.Row, kernels.Tiles(t.Population.Haloes))
	d.Forward(t.Networks[0], precision, outputs, t.Population.Tiles)
	for i := range len(outputs) * kernels.Outputs {
		for _, value := range &outputs[i/kernels.Outputs][i%kernels.Outputs] {
			logs = append(logs, float64(value))
		}
	}
	return logs
}

// moments sums up each network's tally: its galaxies, their mean mass and sSFR in dex, the log of
// their total sSFR, and each sample's share of the haloes and of the sum of their numbers.
func (t *Trial) moments(c Census, precision Precision) (all []float64) {
	c.Take(t.Networks, precision, func(_, _ int, tally *Tally) {
		var n, mass, ssfr, rate float64
		for i, sum := range tally.Grids[0].Sums {
			if row, column := float64(i/kernels.GridStride), i%kernels.GridStride; column < kernels.GridColumns {
				n, mass, ssfr = n+float64(sum), mass+0.025*row*float64(sum), ssfr+0.06*float64(column)*float64(sum)
			} else {
				rate += float64(sum)
			}
		}
		clear(tally.Grids[0].Sums)
		all = append(all, n*kernels.CountUnit, mass/n, ssfr/n, math.Log10(rate))
		for _, members := range tally.Members {
			haloes, numbers := float64(t.Population.Haloes), 0.0
			for _, halo := range members {
				numbers += float64(halo)
			}
			all = append(all, float64(len(members))/haloes/10, numbers/(haloes*haloes)/10) // one at an edge may fall either way
		}
	})
	return all
}

// Gradient is that of the first network on the batch, and on two tiles of haloes with made-up derivatives.
func (t *Trial) Gradient(d Device) []float64 {
	network := t.Networks[0]
	sums, gradient := make([]float64, len(kernels.NewGradient(network.Shape()).Sums)), make([]float64, network.Shape().Parameters())
	d.Learn(network, sums, t.Batch, t.Batch)
	d.Backward(network, sums, [][kernels.Outputs]kernels.Row{{t.Batch[0][0], t.Batch[1][0]}, {t.Batch[2][0], t.Batch[3][0]}}, t.Population.Tiles)
	network.Unpack(gradient, sums)
	return gradient
}

// Pairs counts those between all leaves.
func (t *Trial) Pairs(d Device, metric *kernels.Metric) []int64 {
	count, histogram := d.CountPairs(t.Leaves, t.Leaves, metric), make([]int64, metric.Cells())
	n, step := int32(len(t.Leaves)), count.TaskLeaves()
	d.Pool().Ranges(int(n), int(step), func(thread, from, to int) {
		var tasks []kernels.PairTask
		for b := int32(0); b < n; b += step {
			tasks = append(tasks, kernels.PairTask{
				A: int32(from), B: b, LeavesA: uint8(to - from), LeavesB: uint8(min(step, n-b)), High: int32(len(metric.SquaredEdges)), Twice: b >= 4,
			})
		}
		count.Add(thread, tasks)
	})
	count.Finish(histogram)
	return histogram[:len(histogram)-metric.MuBins]
}

// Metrics are one of each kind.
func Metrics() []*kernels.Metric {
	var edges []float32
	for k := range 12 {
		edges = append(edges, float32(k*k)*(1<<54))
	}
	return []*kernels.Metric{kernels.NewSphere(edges, 1), kernels.NewCylinder(edges, 1<<30), kernels.NewSphere(edges, 5), kernels.NewSphere(edges, 100)}
}

// Compare runs every kernel on a device and on its rank's CPU, and says where they disagree.
func (t *Trial) Compare(d Device) (err error) {
	cpu := CPU(d.Pool())
	expect := func(what string, distance, most float64) {
		if !(distance <= most) {
			err = errors.Join(err, fmt.Errorf("%s differs from the CPU's by %.3g, where %.3g is allowed", what, distance, most))
		}
	}
	farthest := func(got, want []float64) float64 { // NaN if any is
		return slices.Max(append(floats.SubTo(make([]float64, len(got)), got, want), floats.Distance(got, want, math.Inf(1))))
	}
	populations := []Population{t.Population}
	census, logs, moments := d.NewCensus(populations, false), t.Forward(cpu, Single), t.moments(cpu.NewCensus(populations, false), Single)
	expect("the forward pass", farthest(t.Forward(d, Single), logs), 1e-4)
	expect("the forward pass in half precision", farthest(t.Forward(d, Half), logs), 0.05)
	expect("the census", farthest(t.moments(census, Single), moments), 3e-4)
	expect("the census in half precision", farthest(t.moments(census, Half), moments), 0.01)
	census.Close()
	gradient := t.Gradient(cpu)
	expect("the gradient", floats.Distance(t.Gradient(d), gradient, 2)/floats.Norm(gradient, 2), 1e-3)
	for _, metric := range Metrics() {
		if !slices.Equal(t.Pairs(d, metric), t.Pairs(cpu, metric)) {
			return errors.Join(err, errors.New("the pair counts differ from the CPU's"))
		}
	}
	return err
}
