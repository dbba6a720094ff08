// Package prior holds what a gradient fit expects of galaxies: a penalty on how a network's galaxies differ from
// the starting model's. It is stated in galaxies, not in weights, so it means the same for any network.
// docs/fitting.md gives its terms.
package prior

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/fitting/shard"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/numerics/random"
)

// ProbesPerBin is the thinning of the haloes that a prior takes.
const ProbesPerBin = 24

// The quantities that are watched.
const logMass, logSSFR = 0, 1

// widths are the changes of log mass and of log sSFR, in dex, that cost 1 in a bin at strength 1.
var widths = [kernels.Outputs]struct{ shift, bend, drift, scatter float64 }{{6, 0.25, 1.3, 0.3}, {8, 0.9, 2.6, 2.5}}

// The limits, which hold at any strength.
const (
	limitWidth = 0.05 // dex beyond a limit that cost 1 for a bin
	leastRise  = 0.35 // of the starting model's rise in log mass from one bin to the next
)

// term is the square of a sum of bins' mean shifts.
type term struct {
	quantity int
	bins     []int
	factors  []float64
	offset   float64
	limit    bool // it counts only while the sum is negative
}

// Prior is the penalty for one fit.
type Prior struct {
	*probes
	world    mpi.Comm
	device   device.Device
	strength float64
	terms    []term

	start, current  [kernels.Outputs][]float32 // log mass and log sSFR
	startResiduals  []float64
	expectedStretch float64
	logs, slopes    []kernels.Galaxies
}

// New centres a prior on a model. Every rank holds the thinned snapshots.
func New(world mpi.Comm, d device.Device, thinned []*shard.Snapshot, start *network.Model, strength float64) *Prior {
	r := &Prior{probes: newProbes(start, thinned), world: world, device: d, strength: strength}
	r.slopes = make([]kernels.Galaxies, r.features.Len())
	r.start = r.galaxies(start.Pack())
	r.limitGains()
	r.allowBursts()
	r.startResiduals = r.residuals(r.start[logMass])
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
			rise := r.bins[heavier].mean(r.start[logMass]) - b.mean(r.start[logMass])
			r.terms = append(r.terms, term{
				bins: []int{i, heavier}, factors: []float64{-1 / limitWidth, 1 / limitWidth},
				offset: (1 - leastRise) * max(rise, 0) / limitWidth, limit: true,
			})
		}
	}
	return r
}

// Perturb moves the prior's centre by a draw from itself. A fit to perturbed
// observations is then a draw from the posterior, as far as the model is linear.
func (r *Prior) Perturb(key random.Key) {
	for i := range r.terms {
		if !r.terms[i].limit {
			r.terms[i].offset = key.Normal(int64(i))
		}
	}
	r.expectedStretch = scatterDoubt * key.Normal(-1)
}

// Haloes are the features of the probes, which every rank holds.
func (r *Prior) Haloes() shard.Tiles { return r.features }

func (b bin) mean(values []float32) (sum float64) {
	for _, value := range values[b.from:b.to] {
		sum += float64(value)
	}
	return sum / float64(b.to-b.from)
}

// share is this rank's tiles of probes.
func (r *Prior) share() (slopes []kernels.Galaxies, features []kernels.Row) {
	from, to := r.world.Share(int64(len(r.slopes)))
	return r.slopes[from:to], r.features.Rows[int(from)*r.features.Width : int(to)*r.features.Width]
}

// galaxies gives every rank the log mass and log sSFR of all probes.
func (r *Prior) galaxies(network *kernels.Network) (galaxies [kernels.Outputs][]float32) {
	own, features := r.share() // the slopes lend their memory
	r.device.Forward(network, device.Single, own, features)
	r.logs = r.world.Gather(r.logs[:0], own)
	galaxies = [kernels.Outputs][]float32{make([]float32, len(r.limits)), make([]float32, len(r.limits))}
	for probe := range r.limits {
		logs, lane := &r.logs[probe/kernels.TileSize], probe%kernels.TileSize
		galaxies[logMass][probe] = logs[kernels.LogMass][lane]
		galaxies[logSSFR][probe] = max(logs[kernels.LogSFR][lane]-logs[kernels.LogMass][lane], kernels.LeastLogSSFR)
	}
	return galaxies
}

// Gradient returns the penalty, and adds this rank's part of its gradient to sums. Every rank calls it.
func (r *Prior) Gradient(network *kernels.Network, sums []float64) float64 {
	penalty := r.Penalty(network)
	own, features := r.share()
	r.device.Backward(network, sums, own, features)
	return penalty
}

// Penalty also leaves its derivatives in the slopes. Every rank calls it.
func (r *Prior) Penalty(network *kernels.Network) float64 {
	r.current = r.galaxies(network)
	clear(r.slopes)
	var means [kernels.Outputs][]float64 // of the changes, by bin
	for quantity := range means {
		for _, b := range r.bins {
			means[quantity] = append(means[quantity], b.mean(r.current[quantity])-b.mean(r.start[quantity]))
		}
	}
	return r.meanPenalty(means) + r.scatterPenalty(means) + r.limitPenalty() + r.ageingPenalty()
}

// addSlope takes the penalty's derivative with respect to one probe's log mass, at fixed sSFR, or its log sSFR.
func (r *Prior) addSlope(probe, quantity int, slope float64) {
	slopes, lane := &r.slopes[probe/kernels.TileSize], probe%kernels.TileSize
	if quantity == logMass {
		slopes[kernels.LogMass][lane] += float32(slope)
	} else if r.current[logSSFR][probe] > kernels.LeastLogSSFR {
		slopes[kernels.LogMass][lane] -= float32(slope)
		slopes[kernels.LogSFR][lane] += float32(slope)
	}
}

func (r *Prior) meanPenalty(means [kernels.Outputs][]float64) (penalty float64) {
	ofMeans := [kernels.Outputs][]float64{make([]float64, len(r.bins)), make([]float64, len(r.bins))}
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
	for quantity := range ofMeans {
		for i, b := range r.bins {
			slope := b.share() * ofMeans[quantity][i]
			for probe := b.from; probe < b.to; probe++ {
				r.addSlope(probe, quantity, slope)
			}
		}
	}
	return penalty
}
