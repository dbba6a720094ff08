package ratio

import (
	"math"
	"math/rand/v2"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/numerics/random"
)

const (
	// contrasts is the number of lanes that share a summary. The first has its true parameters.
	contrasts = 8
	// A member's contrastive loss takes this many simulations at most, and fewer several times over.
	trainingContrasts, validationContrasts = 16000, 3000
	mostReuses                             = 8 // of one simulation
	correctionLearningRate                 = 0.005
	correctionEpochs                       = 8
)

// contrastTile is simulations, each set against false parameters.
type contrastTile struct {
	tile
	densities
}

// densities are what a log ratio is made of, beside the correction.
type densities struct{ logL, logQ kernels.Row } // log L(x | z) and log(q(z | x) / N(z))

// drawContrasts draws the false parameters from a member's proposal.
func (e *Estimator) drawContrasts(s *scratch, m member, simulations []Simulation, count int, stream *rand.Rand) []contrastTile {
	order := stream.Perm(len(simulations))
	tiles := make([]contrastTile, kernels.Tiles(min(count, mostReuses*len(simulations))*contrasts))
	p := e.newPairs()
	for i := range tiles {
		for lane := range kernels.TileSize {
			p.place(lane, simulations[order[(i*kernels.TileSize+lane)/contrasts%len(order)]])
		}
		t := &tiles[i]
		t.logQ = *m.proposal.logDensity(s, p.backward, stream, func(lane int) bool { return lane%contrasts > 0 })
		logNormal := e.logNormal(p)
		addRow(&t.logQ, -1, &logNormal)
		e.flatten(p)
		t.logL = *m.likelihood.logDensity(s, p.forward, nil, nil)
		t.features = slices.Clone(p.forward)
		t.lanes = kernels.TileSize
	}
	return tiles
}

// weigh sets a tile's offsets to log(posterior / proposal) without the correction, a logL + (b - 1) logQ.
func (d *densities) weigh(t *tile, a, b float64) {
	t.given = kernels.Row{}
	addRow(&t.given, float32(a), &d.logL)
	addRow(&t.given, float32(b-1), &d.logQ)
}

// crossEntropy is that of picking the true parameters under a softmax of the offsets plus the outputs.
func crossEntropy(t *tile, outputs, slopes []kernels.Row) (sum float64) {
	for first := 0; first < t.lanes; first += contrasts {
		var scores [contrasts]float32
		for k := range scores {
			scores[k] = t.given[first+k] + outputs[0][first+k]
		}
		peak := slices.Max(scores[:])
		total := float32(0)
		own := slopes[0][first:][:contrasts]
		for k, score := range scores {
			own[k] = float32(kernels.Exp(float64(max(score-peak, leastLog))))
			total += own[k]
		}
		for k := range own {
			own[k] /= total
		}
		sum -= math.Ln10 * kernels.Log10(float64(own[0]))
		own[0]--
	}
	return sum
}

// balance finds a and b. It takes the validation sets, on which neither density is flattered by overfitting.
func balance(tiles []densities, simulations int) (a, b float64) {
	t := &tile{lanes: kernels.TileSize}
	rows := make([]kernels.Row, 2)
	loss := func(a, b float64) (sum float64) {
		for i := range tiles {
			tiles[i].weigh(t, a, b)
			sum += crossEntropy(t, rows[:1], rows[1:])
		}
		// Either density alone is the whole ratio, so few simulations leave a + b near 1.
		return sum*contrasts/float64(len(tiles)*kernels.TileSize) + (50*math.Pow(a+b-1, 2)+math.Pow(a-b, 2))/float64(simulations)
	}
	a, b = 0.5, 0.5
	least := loss(a, b)
	for step := 0.25; step > 0.02; step /= 2 {
		for _, move := range [][2]float64{{1, -1}, {-1, 1}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			if x, y := a+step*move[0], b+step*move[1]; min(x, y) >= 0 {
				if trial := loss(x, y); trial < least {
					a, b, least = x, y, trial
				}
			}
		}
	}
	return a, b
}

func (e *Estimator) correctionShape() kernels.Shape {
	return kernels.Shape{Features: len(e.Bounded) + e.summaries, Hidden: e.Hidden, Wide: true, Linear: 1}
}

// Contrast finds a and b, and then each member's correction.
func (t *Training) Contrast() *Estimator {
	e := t.Estimator
	keyOf := func(member int) random.Key { return t.key.With(int64(len(t.tasks))).With(int64(member)) }
	validation := make([][]contrastTile, e.Members) // a member stays on its rank
	pooled := t.world.Spread(t.pool, e.Members, func(thread, i int) (own []densities) {
		stream := keyOf(i).Stream(validationContrastDraws)
		validation[i] = e.drawContrasts(e.scratch[thread], e.members[i], t.setsOf(i).validation.simulations, validationContrasts, stream)
		for _, c := range validation[i] {
			own = append(own, c.densities)
		}
		return own
	})
	validated := 0
	for _, set := range t.sets {
		validated += len(set.validation.simulations)
	}
	e.a, e.b = balance(slices.Concat(pooled...), validated)

	corrections := t.world.Spread(t.pool, e.Members, func(thread, i int) []float64 {
		stream := keyOf(i).Stream(trainingContrastDraws)
		training := e.drawContrasts(e.scratch[thread], e.members[i], t.setsOf(i).training.simulations, trainingContrasts, stream)
		o := objective{training: e.weighed(training), validation: e.weighed(validation[i]), loss: crossEntropy, key: keyOf(i)}
		return o.learn(e.correctionShape(), nil, correctionEpochs, correctionLearningRate)
	})
	for i, parameters := range corrections {
		e.members[i].correction = newNetwork(e.correctionShape(), parameters)
	}
	return e
}

// weighed gives tiles the offsets that follow from a and b.
func (e *Estimator) weighed(tiles []contrastTile) (plain []tile) {
	for _, c := range tiles {
		c.weigh(&c.tile, e.a, e.b)
		plain = append(plain, c.tile)
	}
	return plain
}
