package loss

import (
	"slices"

	"galaxynet/src/clustering/pairs"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/machine/mpi"
)

// neighbourReach is how far in log mass from a sample a galaxy may lie at the anchor and still
// be counted if it moves in.
const neighbourReach = 0.5

// neighbourTable follows wp without counting pairs. If a sample is B at the anchor and A now,
// then to first order in the galaxies that came or went wp(AA) = 2 wp(AB) - wp(BB). The cross
// term is a mean, over the galaxies of A, of their neighbours in B, and these are tabulated.
type neighbourTable struct {
	world      mpi.Comm // the ranks that hold these same haloes
	haloes     *shard.Snapshot
	massErrors []float32
	anchor     *pairCounter
	rows       [][]int32 // by sample and halo: its row of counts, or -1
	counts     [][]int32 // by sample: a row of rings for each halo within reach
}

// fill counts the neighbours in the samples of the exact evaluation that has just been made.
func (t *neighbourTable) fill(model Model) {
	galaxies := predict(model, t.haloes)
	world, pool := t.world, t.anchor.device.Pool()
	t.rows, t.counts = make([][]int32, len(t.anchor.samples)), make([][]int32, len(t.anchor.samples))
	for sample, bins := range t.anchor.bins {
		t.rows[sample] = slices.Repeat([]int32{-1}, t.haloes.Haloes)
		if bins == nil || t.anchor.trees[sample].Points < 2 {
			continue
		}
		near := t.anchor.samples[sample]
		near.MassLow, near.MassHigh = near.MassLow-neighbourReach, near.MassHigh+neighbourReach
		var points []pairs.Point
		for halo, massError := range t.massErrors {
			if near.Holds(*logMassOf(galaxies, halo) + massError) {
				t.rows[sample][halo] = int32(len(points))
				points = append(points, t.haloes.Points[halo])
			}
		}
		from, to := world.Share(int64(len(points)))
		mine := make([]int32, int(to-from)*bins.Len())
		pool.Ranges(int(to-from), 128, func(_, first, end int) {
			neighbours := t.anchor.trees[sample].Neighbours(bins)
			for i := first; i < end; i++ {
				for bin, n := range neighbours.Around(points[int(from)+i]) {
					mine[i*bins.Len()+bin] = int32(n)
				}
			}
		})
		t.counts[sample] = world.Gather(nil, mine)
	}
}

func (t *neighbourTable) correlation(sample int, members []int32) []float64 {
	sums := make([]int64, t.anchor.bins[sample].Len())
	var galaxies int64
	for _, halo := range members {
		if row := int(t.rows[sample][halo]); row >= 0 {
			weight := int64(t.haloes.Weights[halo])
			galaxies += weight
			for bin, n := range t.counts[sample][row*len(sums):][:len(sums)] {
				sums[bin] += weight * int64(n)
			}
		}
	}
	return t.crossWp(sample, sums, galaxies)
}

// crossWp is 2 wp(AB), for galaxies that have so many neighbours in all. The offsets from the anchor supply the constant.
func (t *neighbourTable) crossWp(sample int, neighbours []int64, galaxies int64) []float64 {
	wp := make([]float64, len(neighbours))
	if galaxies > 0 {
		for bin, sum := range neighbours {
			wp[bin] = 2 * t.anchor.bins[sample].Wp(bin, float64(sum)/float64(galaxies)/float64(t.anchor.trees[sample].Points))
		}
	}
	return wp
}
