package ratio

import (
	"math"
	"math/rand/v2"
	"slices"

	"galaxynet/kernels"
)

const (
	// contrasts is the number of lanes that share a summary. The first has its true parameters.
	contrasts = 8
	// A member's contrastive loss takes this many simulations at most, and fewer several times over.
	trainingContrasts, validationContrasts = 16000, 3000
	correctionEpochs                       = 8
)

// contrastTile is simulations, each set against false parameters.
type contrastTile struct {
	tile
	densities
}

// densities are what a log ratio is made of, beside the correction.
type densities struct{ logL, logQ kernels.Row } // the latter over N

// oppose draws the false parameters from a member's proposal.
func (e *Estimator) oppose(s *scratch, m member, simulations []Simulation, count int, random *rand.Rand) []contrastTile {
	order := random.Perm(len(simulations))
	tiles := make([]contrastTile, kernels.Tiles(min(count, 8*len(simulations))*contrasts))
	p := e.newPairs()
	for i := range tiles {
		for lane := range kernels.TileSize {
			p.place(lane, simulations[order[(i*kernels.TileSize+lane)/contrasts%len(order)]])
		}
		t := &tiles[i]
		t.logQ = *m.proposal.logDensity(s, p.backward, random, func(lane int) bool { return lane%contrasts > 0 })
		logNormal := e.logNormal(p)
		addRow(&t.logQ, -1, &logNormal)
		e.flatten(p)
		t.logL, t.features, t.lanes = *m.likelihood.logDensity(s, p.forward, nil, nil), slices.Clone(p.forward), kernels.TileSize
	}
	return tiles
}

// weigh sets a tile's offsets to the log of the posterior over the proposal, without the correction.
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
		peak, total, own := slices.Max(scores[:]), float32(0), slopes[0][first:][:contrasts]
		for k, score := range scores {
			own[k] = float32(kernels.Exp(float64(max(score-peak, -30))))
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
	t, rows := &tile{lanes: kernels.TileSize}, make([]kernels.Row, 2)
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
	e, sets, key := t.Estimator, t.sets, t.key.With(int64(len(t.tasks)))
	validation, validated := make([][]contrastTile, e.Members), 0 // a member stays on its rank
	pooled := t.world.Spread(t.pool, e.Members, func(thread, i int) (own []densities) {
		validation[i] = e.oppose(e.scratch[thread], e.members[i], sets[i%len(sets)][1].simulations, validationContrasts, key.With(int64(i)).Stream(-2))
		for _, c := range validation[i] {
			own = append(own, c.densities)
		}
		return own
	})

	for _, set := range sets {
		validated += len(set[1].simulations)
	}
	e.a, e.b = balance(slices.Concat(pooled...), validated)

	weighed := func(tiles []contrastTile) (plain []tile) {
		for _, c := range tiles {
			c.weigh(&c.tile, e.a, e.b)
			plain = append(plain, c.tile)
		}
		return plain
	}
	for i, parameters := range t.world.Spread(t.pool, e.Members, func(thread, i int) []float64 {
		l := lesson{validation: weighed(validation[i]), loss: crossEntropy, key: key.With(int64(i))}
		l.training = weighed(e.oppose(e.scratch[thread], e.members[i], sets[i%len(sets)][0].simulations, trainingContrasts, l.key.Stream(-3)))
		return l.learn(e.correctionShape(), nil, correctionEpochs, 0.005)
	}) {
		e.members[i].correction = newNetwork(e.correctionShape(), parameters)
	}
	return e
}
