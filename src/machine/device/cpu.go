package device

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"galaxynet/kernels"
	"galaxynet/src/machine/threads"
)

// signBit is that of a float32.
const signBit = 1 << 31

type cpu struct {
	pool    *threads.Pool
	threads []*cpuThread
}

// cpuThread is a thread's scratch memory, for the shape that it last met.
type cpuThread struct {
	shape       kernels.Shape
	workspace   *kernels.Workspace
	gradient    *kernels.Gradient
	derivatives *[kernels.Outputs]kernels.Row
}

// CPU returns the device that a pool of threads makes.
func CPU(pool *threads.Pool) Device {
	c := &cpu{pool: pool}
	for range pool.Size() {
		c.threads = append(c.threads, &cpuThread{derivatives: new([kernels.Outputs]kernels.Row)})
	}
	return c
}

func (c *cpu) Name() string { return kernels.Name() }

func (c *cpu) Pool() *threads.Pool { return c.pool }

func (c *cpu) thread(number int, network *kernels.Network) *cpuThread {
	t := c.threads[number]
	if shape := network.Shape(); !t.shape.Equal(shape) {
		t.shape = shape
		t.workspace = kernels.NewWorkspace(shape)
		t.gradient = kernels.NewGradient(shape)
	}
	return t
}

// tilesPerPass is how many a thread takes forward or backward at a time.
const tilesPerPass = 4

// tile is the rows of tile i, or none beyond the last.
func tile(rows []kernels.Row, width, i int) []kernels.Row {
	return rows[min(i*width, len(rows)):min((i+1)*width, len(rows))]
}

func (c *cpu) Forward(network *kernels.Network, _ Precision, outputs [][kernels.Outputs]kernels.Row, features []kernels.Row) {
	width := network.Shape().Features
	c.pool.Ranges(len(outputs), tilesPerPass, func(thread, from, to int) {
		for i := from; i < to; i++ {
			outputs[i] = *network.Forward(c.thread(thread, network).workspace, tile(features, width, i), tile(features, width, i+1))
		}
	})
}

func (c *cpu) Learn(network *kernels.Network, sums []float64, batch, next [][]kernels.Row) {
	features := network.Shape().Features
	c.pool.Run(len(batch), func(thread, i int) {
		t := c.thread(thread, network)
		examples := batch[i]
		if len(examples) == 0 {
			return
		}
		outputs := network.Forward(t.gradient.Workspace, examples, next[i])
		weights := &examples[features+kernels.Outputs]
		for target := range outputs {
			y := &outputs[target]
			label := &examples[features+target]
			derivative := &t.derivatives[target]
			for k := range derivative { // the weight, with the sign of y - label
				derivative[k] = math.Float32frombits(math.Float32bits(weights[k]) | math.Float32bits(y[k]-label[k])&signBit)
			}
		}
		network.Backward(t.gradient, t.derivatives)
	})
	c.collect(network, sums)
}

func (c *cpu) Backward(network *kernels.Network, sums []float64, derivatives [][kernels.Outputs]kernels.Row, features []kernels.Row) {
	width := network.Shape().Features
	c.pool.Ranges(len(derivatives), tilesPerPass, func(thread, from, to int) {
		gradient := c.thread(thread, network).gradient
		for i := from; i < to; i++ {
			network.Forward(gradient.Workspace, tile(features, width, i), tile(features, width, i+1))
			network.Backward(gradient, &derivatives[i])
		}
	})
	c.collect(network, sums)
}

// collect moves the threads' gradients into sums.
func (c *cpu) collect(network *kernels.Network, sums []float64) {
	for thread := range c.threads {
		own := c.thread(thread, network).gradient.Sums
		floats.Add(sums, own)
		clear(own)
	}
}

type cpuPairCount struct {
	a, b    []kernels.Leaf
	tallies []*kernels.PairTally // by thread
}

func (c *cpu) CountPairs(a, b []kernels.Leaf, metric *kernels.Metric) PairCount {
	count := &cpuPairCount{a: a, b: b}
	for range c.threads {
		count.tallies = append(count.tallies, kernels.NewPairTally(metric))
	}
	return count
}

func (*cpuPairCount) TaskLeaves() int32 { return 1 }

func (p *cpuPairCount) Add(thread int, tasks []kernels.PairTask) {
	for i := range tasks {
		task := &tasks[i]
		p.tallies[thread].Add(&p.a[task.A], &p.b[task.B], task)
	}
}

func (p *cpuPairCount) Finish(histogram []int64) {
	for _, tally := range p.tallies {
		tally.Drain(histogram)
	}
}
