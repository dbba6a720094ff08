package optimiser

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

// preconditioner maps steps in coordinates where all directions move the galaxies about equally far to steps
// in the parameters, where some move them a million times further than others. L-BFGS would spend its
// evaluations on learning that.
//
// With S a random sketch of the galaxies' Jacobian, the map is (S'S + damping)^(-1/2). It is kept as
// (1 + S' core S) / sqrt(damping), whose size grows with the parameters and not with their square.
type preconditioner struct {
	sketch, core *mat.Dense
	scale        float64
}

const (
	sketchRows  = 192
	sketchTiles = 8   // in each row
	dampingRank = 0.7 // the share of the sketch's eigenvalues that exceed the damping
	ssfrWeight  = 0.5 // a change of sSFR counts this much beside one of mass
)

func newPreconditioner(pool *threads.Pool, network *kernels.Network, haloes shard.Tiles, key random.Key) preconditioner {
	shape := network.Shape()
	rows := min(sketchRows, shape.Parameters())
	p := preconditioner{sketch: mat.NewDense(rows, shape.Parameters(), nil), core: new(mat.Dense)}
	pool.Ranges(rows, 16, func(_, from, to int) {
		gradient, slopes := kernels.NewGradient(shape), new(kernels.Galaxies)
		for row := from; row < to; row++ {
			stream := key.Stream(int64(row))
			for range sketchTiles {
				logs := network.Forward(gradient.Workspace, haloes.Tile(stream.IntN(haloes.Len())), nil)
				for i := range kernels.TileSize {
					ofMass, ofSSFR := 2*stream.Float32()-1, ssfrWeight*(2*stream.Float32()-1)
					if logs[kernels.LogSFR][i]-logs[kernels.LogMass][i] < kernels.LeastLogSSFR {
						ofSSFR = 0
					}
					slopes[kernels.LogMass][i], slopes[kernels.LogSFR][i] = ofMass-ofSSFR, ofSSFR
				}
				network.Backward(gradient, slopes)
			}
			network.Unpack(p.sketch.RawRowView(row), gradient.Sums)
			clear(gradient.Sums)
		}
	})
	// A step of length 1 is to move the galaxies by 1 dex rms.
	p.sketch.Scale(math.Sqrt(3/float64(rows*sketchTiles*kernels.TileSize)), p.sketch)

	var gram mat.SymDense
	var eigen mat.EigenSym
	var vectors, scaled mat.Dense
	gram.SymOuterK(1, p.sketch)
	if !(gram.Trace() < math.Inf(1)) || !eigen.Factorize(&gram, true) { // the network is wild
		return preconditioner{mat.NewDense(1, shape.Parameters(), nil), mat.NewDense(1, 1, nil), 1}
	}
	values := eigen.Values(nil) // rising
	damping := max(values[int((1-dampingRank)*float64(rows))], 1e-9*values[rows-1], 1e-12)
	eigen.VectorsTo(&vectors)
	scaled.Apply(func(_, column int, element float64) float64 {
		root := math.Sqrt(1 + values[column]/damping)
		return -element / (damping * root * (1 + root)) // (1/root - 1) / value
	}, &vectors)
	p.core.Mul(&scaled, vectors.T())
	p.scale = 1 / math.Sqrt(damping)
	return p
}

// apply is its own transpose, and so also takes gradients the other way.
func (p preconditioner) apply(vector []float64) []float64 {
	var sketched, mixed, result mat.VecDense
	sketched.MulVec(p.sketch, mat.NewVecDense(len(vector), vector))
	mixed.MulVec(p.core, &sketched)
	result.MulVec(p.sketch.T(), &mixed)
	mapped := result.RawVector().Data
	floats.Add(mapped, vector)
	floats.Scale(p.scale, mapped)
	return mapped
}
