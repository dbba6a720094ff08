// Package restraint is the prior of a gradient fit: a penalty on how a network's galaxies differ from
// the starting model's. It is stated in galaxies, not in weights, so it means the same for any network.
// docs/fitting.md gives its terms.
package restraint

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/device"
	"galaxynet/src/draw"
	"galaxynet/src/mpi"
	"galaxynet/src/shard"
)

// ProbesPerBin is the thinning of the haloes that a restraint takes.
const ProbesPerBin = 24

// widths are the changes of log mass and of log sSFR, in dex, that cost 1 in a bin at strength 1.
var widths = [kernels.Outputs]struct{ shift, bend, drift, scatter float64 }{{6, 0.2, 1, 0.25}, {8, 0.7, 2, 1.8}}

// The limits, which hold at any strength, and which the starting model is never beyond. Going limitWidth beyond one costs 1.
const (
	limitWidth    = 0.05 // dex
	leastRise     = 0.35 // of the starting model's rise in log mass from one bin to the next
	baryonsUnused = 0.15 // dex
)

// term is the square of a sum of bins' mean shifts.
type term struct {
	quantity int // 0 for log mass, 1 for log sSFR
	bins     []int
	factors  []float64
	offset   float64
	limit    bool // it counts only while the sum is negative
}

// Restraint is the penalty for one fit.
type Restraint struct {
	*probes
	world    mpi.Comm
	device   device.Device
	strength float64
	terms    []term

	start           [kernels.Outputs][]float32 // log mass and log sSFR
	startResiduals  []float64
	expectedStretch float64
	logs, slopes    [][kernels.Outputs]kernels.Row
}

// New centres a restraint on a network. Every rank holds the thinned snapshots.
func New(world mpi.Comm, d device.Device, thinned []*shard.Snapshot, start *kernels.Network, strength float64) *Restraint {
	r := &Restraint{probes: newProbes(thinned), world: world, device: d, strength: strength}
	r.slopes = make([][kernels.Outputs]kernels.Row, r.features.Len())
	r.start = r.galaxies(start)
	r.startResiduals = r.residuals(r.start[0])
	index := map[[2]int]int{}
	for i, b := range r.bins {
		index[[2]int{b.epoch, b.place}] = i
	}
	for i, b := range r.bins {
		lighter, hasLighter := index[[2]int{b.epoch, b.place - 1}]
		heavier, hasHeavier := index[[2]int{b.epoch, b.place + 1}]
		earlier, hasEarlier := index[[2]int{b.epoch + 1, b.place}]
		for quantity, width := range widths {
			add := func(width float64, bins []int, factors ...float64) {
				for k := range factors {
					factors[k] *= math.Sqrt(strength) / width
				}
				r.terms = append(r.terms, term{quantity: quantity, bins: bins, factors: factors})
			}
			add(width.shift, []int{i}, 1)
			if hasLighter && hasHeavier {
				add(width.bend, []int{lighter, i, heavier}, 1, -2, 1)
			}
			if hasEarlier { // a random walk in ln a
				add(width.drift*math.Sqrt(max(r.logScales[b.epoch]-r.logScales[b.epoch+1], 0.01)), []int{i, earlier}, 1, -1)
			}
		}
		if hasHeavier {
			rise := r.bins[heavier].mean(r.start[0]) - b.mean(r.start[0])
			r.terms = append(r.terms, term{
				bins: []int{i, heavier}, factors: []float64{-1 / limitWidth, 1 / limitWidth}, offset: (1 - leastRise) * max(rise, 0) / limitWidth, limit: true,
			})
		}
	}
	return r
}

// Perturb moves the restraint's centre by a draw from the prior that it stands for. A fit to perturbed
// observations is then a draw from the posterior, as far as the model is linear.
func (r *Restraint) Perturb(key draw.Key) {
	for i := range r.terms {
		if !r.terms[i].limit {
			r.terms[i].offset = key.Normal(int64(i))
		}
	}
	r.expectedStretch = scatterDoubt * key.Normal(-1)
}

// Haloes are the features of the probes, which every rank holds.
func (r *Restraint) Haloes() shard.Tiles { return r.features }

func (b bin) mean(values []float32) (sum float64) {
	for _, value := range values[b.from:b.to] {
		sum += float64(value)
	}
	return sum / float64(b.to-b.from)
}

// share is this rank's tiles of probes.
func (r *Restraint) share() (slopes [][kernels.Outputs]kernels.Row, features []kernels.Row) {
	from, to := r.world.Share(int64(len(r.slopes)))
	return r.slopes[from:to], r.features.Rows[int(from)*r.features.Width : int(to)*r.features.Width]
}

// galaxies gives every rank the log mass and log sSFR of all probes.
func (r *Restraint) galaxies(network *kernels.Network) (galaxies [kernels.Outputs][]float32) {
	own, features := r.share() // the slopes lend their memory
	r.device.Forward(network, device.Single, own, features)
	r.logs = mpi.Gather(r.world, r.logs[:0], own)
	galaxies = [kernels.Outputs][]float32{make([]float32, len(r.logBaryons)), make([]float32, len(r.logBaryons))}
	for probe := range r.logBaryons {
		logs, lane := &r.logs[probe/kernels.TileSize], probe%kernels.TileSize
		galaxies[0][probe], galaxies[1][probe] = logs[0][lane], max(logs[1][lane]-logs[0][lane], kernels.LeastLogSSFR)
	}
	return galaxies
}

// Gradient returns the penalty, and adds this rank's part of its gradient to sums. Every rank calls it.
func (r *Restraint) Gradient(network *kernels.Network, sums []float64) (penalty float64) {
	galaxies := r.galaxies(network)
	var means, ofMeans [kernels.Outputs][]float64
	for quantity := range means {
		ofMeans[quantity] = make([]float64, len(r.bins))
		for _, b := range r.bins {
			means[quantity] = append(means[quantity], b.mean(galaxies[quantity])-b.mean(r.start[quantity]))
		}
	}
	for _, t := range r.terms {
		sum := t.offset
		for k, b := range t.bins {
			sum += t.factors[k] * means[t.quantity][b]
		}
		if t.limit {
			sum = min(sum, 0)
		}
		penalty += sum * sum
		for k, b := range t.bins {
			ofMeans[t.quantity][b] += 2 * sum * t.factors[k]
		}
	}

	stretch := r.stretch(galaxies[0])
	penalty += math.Pow((stretch-r.expectedStretch)/scatterDoubt, 2)
	clear(r.slopes)
	for i, b := range r.bins {
		share, stiffnesses := 1/float64(b.to-b.from), [kernels.Outputs]float64{r.stiffness(b, 0), r.stiffness(b, 1)}
		for probe := b.from; probe < b.to; probe++ {
			var slope [kernels.Outputs]float64
			expected := [kernels.Outputs]float64{means[0][i] + stretch*r.startResiduals[probe], means[1][i]}
			for quantity, stiffness := range &stiffnesses {
				// A bin's deviations add up to 0, so their pull on its mean does too.
				deviation := float64(galaxies[quantity][probe]-r.start[quantity][probe]) - expected[quantity]
				penalty += stiffness * deviation * deviation
				slope[quantity] = 2*stiffness*deviation + share*ofMeans[quantity][i]
			}
			if excess := float64(galaxies[0][probe]-max(r.logBaryons[probe]-baryonsUnused, r.start[0][probe])) / limitWidth; excess > 0 {
				penalty, slope[0] = penalty+share*excess*excess, slope[0]+2*share*excess/limitWidth
			}
			if galaxies[1][probe] == kernels.LeastLogSSFR {
				slope[1] = 0
			}
			slopes, lane := &r.slopes[probe/kernels.TileSize], probe%kernels.TileSize
			slopes[0][lane], slopes[1][lane] = float32(slope[0]-slope[1]), float32(slope[1])
		}
	}
	own, features := r.share()
	r.device.Backward(network, sums, own, features)
	return penalty
}
