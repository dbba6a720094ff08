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

// The axes of a trial's grid, in dex.
var (
	trialMassAxis = kernels.Axis{First: 4, Step: 0.025, Nodes: 440}
	trialSSFRAxis = kernels.Axis{First: -11, Step: 0.06, Nodes: kernels.GridColumns}
)

// NewTrial draws networks whose galaxies lie within the grid, haloes for them, and points.
func NewTrial(shape kernels.Shape, networks, haloes, leaves int) *Trial {
	const batchTiles = 4
	random := rand.New(rand.NewPCG(1, 2))
	t := new(Trial)
	for range networks {
		t.Networks = append(t.Networks, randomNetwork(shape, random))
	}
	t.Population = randomPopulation(shape.Features, haloes, random)
	for range batchTiles {
		t.Batch = append(t.Batch, randomExamples(shape.Features, random))
	}
	for range leaves {
		t.Leaves = append(t.Leaves, randomLeaf(random))
	}
	t.Leaves[leaves-1].Points -= 5 // as the last leaf of a tree is seldom full
	return t
}

// randomRows are uniform in [-0.5, 0.5).
func randomRows(n int, random *rand.Rand) []kernels.Row {
	rows := make([]kernels.Row, n)
	for i := range rows {
		for lane := range rows[i] {
			rows[i][lane] = random.Float32() - 0.5
		}
	}
	return rows
}

func randomNetwork(shape kernels.Shape, random *rand.Rand) *kernels.Network {
	var parameters []float64
	for _, l := range shape.Layers() {
		for range (l.Inputs + 1) * l.Nodes {
			parameters = append(parameters, random.NormFloat64()/math.Sqrt(float64(l.Inputs+1)))
		}
	}
	outputs := [kernels.Outputs]kernels.Affine{kernels.LogMass: {Scale: 1, Offset: 10}, kernels.LogSFR: {Scale: 1, Offset: 0}}
	network := kernels.NewNetwork(shape, outputs)
	network.SetParameters(parameters)
	network.Capped = true
	return network
}

func randomPopulation(features, haloes int, random *rand.Rand) Population {
	const mostWeight = 8
	p := Population{
		Haloes:  haloes,
		Tiles:   randomRows(kernels.Tiles(haloes)*features, random),
		Samples: []Sample{{Low: 9.5, High: 10}, {Low: 10, High: 13}},
		NewGrid: func() *kernels.Grid { return kernels.NewGrid(trialMassAxis, trialSSFRAxis) },
		Ceiling: kernels.Ceiling{LogRate: -10}, // about half of the galaxies reach it
	}
	for range haloes {
		p.Weights = append(p.Weights, random.Int32N(mostWeight+1))
		p.MassErrors = append(p.MassErrors, random.Float32()-0.5)
		p.Ceiling.PeakMasses = append(p.Ceiling.PeakMasses, 9+2*random.Float32())
	}
	return p
}

// randomExamples is one tile of a batch.
func randomExamples(features int, random *rand.Rand) []kernels.Row {
	const farOff = 99 // from any output, so that rounding cannot change the sign of an error
	tile := randomRows(features+kernels.Outputs+1, random)
	labels := tile[features:]
	weights := &tile[features+kernels.Outputs]
	for i := range kernels.TileSize {
		labels[kernels.LogMass][i] = -farOff
		labels[kernels.LogSFR][i] = farOff
		weights[i] = 3 * random.Float32()
	}
	return tile
}

// randomLeaf has points all over the box.
func randomLeaf(random *rand.Rand) kernels.Leaf {
	const halfBox = 1 << 31
	middle := [3]uint32{halfBox, halfBox, halfBox}
	leaf := kernels.Leaf{Points: kernels.LeafSize, Centre: middle, Half: middle}
	for k := range kernels.LeafSize {
		leaf.X[k] = random.Uint32()
		leaf.Y[k] = random.Uint32()
		leaf.Z[k] = random.Uint32()
	}
	return leaf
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
				n += float64(sum)
				mass += trialMassAxis.Step * row * float64(sum)
				ssfr += trialSSFRAxis.Step * float64(column) * float64(sum)
			} else {
				rate += float64(sum)
			}
		}
		clear(tally.Grids[0].Sums)
		all = append(all, n*kernels.CountUnit, mass/n, ssfr/n, math.Log10(rate))
		for _, members := range tally.Members {
			haloes := float64(t.Population.Haloes)
			numbers := 0.0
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
	sums := make([]float64, len(kernels.NewGradient(network.Shape()).Sums))
	gradient := make([]float64, network.Shape().Parameters())
	d.Learn(network, sums, t.Batch, t.Batch)
	derivatives := [][kernels.Outputs]kernels.Row{{t.Batch[0][0], t.Batch[1][0]}, {t.Batch[2][0], t.Batch[3][0]}}
	d.Backward(network, sums, derivatives, t.Population.Tiles)
	network.Unpack(gradient, sums)
	return gradient
}

// Pairs counts those between all leaves.
func (t *Trial) Pairs(d Device, metric *kernels.Metric) []int64 {
	count := d.CountPairs(t.Leaves, t.Leaves, metric)
	histogram := make([]int64, metric.Cells())
	n := int32(len(t.Leaves))
	step := count.TaskLeaves()
	d.Pool().Ranges(int(n), int(step), func(thread, from, to int) {
		var tasks []kernels.PairTask
		for b := int32(0); b < n; b += step {
			tasks = append(tasks, kernels.PairTask{
				A: int32(from), B: b, LeavesA: uint8(to - from), LeavesB: uint8(min(step, n-b)),
				High: int32(len(metric.SquaredEdges)), Twice: b >= 4,
			})
		}
		count.Add(thread, tasks)
	})
	count.Finish(histogram)
	return histogram[:len(histogram)-metric.MuBins]
}

// Metrics are one of each kind.
func Metrics() []*kernels.Metric {
	const step, quarterBox = 1 << 27, 1 << 30 // of the 2^32 that the box spans
	var edges []float32
	for k := range 12 {
		edges = append(edges, float32(k*k)*(step*step))
	}
	return []*kernels.Metric{
		kernels.NewSphere(edges, 1), kernels.NewCylinder(edges, quarterBox), kernels.NewSphere(edges, 5), kernels.NewSphere(edges, 100),
	}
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
	census := d.NewCensus(populations, false)
	logs := t.Forward(cpu, Single)
	moments := t.moments(cpu.NewCensus(populations, false), Single)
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
