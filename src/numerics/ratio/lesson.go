package ratio

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/numerics/random"
)

// tile is some rows of features, and then whatever its loss needs.
type tile struct {
	features []kernels.Row
	given    kernels.Row // the target of a density, or the offsets of contrasts
	lanes    int         // in use
}

// lesson is tiles and a loss on them, for one thread.
type lesson struct {
	training, validation []tile
	// loss sums over a tile, and sets the derivatives with respect to the outputs.
	loss func(t *tile, outputs, slopes []kernels.Row) float64
	key  random.Key
	// negligible is a gain in the mean loss that chance may give.
	negligible float64

	tilesPerStep int
	order        []int
	gradient     *kernels.Gradient
	slopes       []kernels.Row
}

func (l *lesson) Shuffle(epoch int) { l.order = l.key.Stream(int64(epoch)).Perm(len(l.training)) }

func (l *lesson) Gradient(network *kernels.Network, sums []float64, step int) {
	l.gradient.Sums = sums
	for _, i := range l.order[step*l.tilesPerStep:][:l.tilesPerStep] {
		l.score(network, &l.training[i])
		network.BackwardLinear(l.gradient, l.slopes)
	}
}

func (l *lesson) score(network *kernels.Network, t *tile) float64 {
	loss := l.loss(t, network.ForwardLinear(l.gradient.Workspace, t.features), l.slopes)
	for row := range l.slopes {
		clear(l.slopes[row][t.lanes:])
	}
	return loss
}

// Errors leaves out the training set, which nothing here looks at.
func (l *lesson) Errors(network *kernels.Network) (training, validation float64) {
	lanes := 0
	for i := range l.validation {
		validation, lanes = validation+l.score(network, &l.validation[i]), lanes+l.validation[i].lanes
	}
	return math.NaN(), validation / float64(lanes)
}

// learn returns the parameters with the least validation error. A network whose outputs are all 0 competes
// too, so what cannot be learnt does no harm. Training starts from the given biases of the last layer.
func (l *lesson) learn(shape kernels.Shape, biases []float64, epochs int, rate float64) []float64 {
	l.gradient, l.slopes = kernels.NewGradient(shape), make([]kernels.Row, shape.Linear)
	// Many small steps learn most, until there are very many tiles.
	l.tilesPerStep = max(1, int(math.Sqrt(float64(len(l.training))/100)))
	parameters := shape.Initial(l.key.Stream(-1))
	clear(parameters[len(parameters)-(shape.Layers()[len(shape.Hidden)].Inputs+1)*shape.Linear:])
	t := adam.NewTrainer(adam.Course{
		MostEpochs: epochs, Patience: epochs, StepsPerEpoch: len(l.training) / l.tilesPerStep,
		Terms: l.tilesPerStep * kernels.TileSize, Rate: rate, Cosine: true,
	}, l, newNetwork(shape, parameters), parameters, new(adam.State))
	t.Validate()
	copy(t.Parameters[len(parameters)-len(biases):], biases)
	// One that is no better than zeros after a quarter of its course has nothing to learn.
	for !t.Finished() && (t.History[0].Validation-t.LeastError > l.negligible || t.Epochs < (epochs+3)/4) {
		t.Epoch()
	}
	if t.BestEpoch == 0 {
		return nil
	}
	return t.Best
}

// newNetwork is nil without parameters.
func newNetwork(shape kernels.Shape, parameters []float64) *kernels.Network {
	if len(parameters) == 0 {
		return nil
	}
	network := kernels.NewNetwork(shape, [kernels.Outputs]kernels.Affine{})
	network.SetParameters(parameters)
	return network
}

// scratch is one thread's memory for evaluating networks.
type scratch struct {
	workspaces    map[[2]int]*kernels.Workspace // by features and outputs
	zeros, slopes [kernels.MostLinear]kernels.Row
}

// forward gives one network's outputs. For none, they are as many zeros as asked for.
func (s *scratch) forward(network *kernels.Network, features []kernels.Row, zeros int) []kernels.Row {
	if network == nil {
		return s.zeros[:zeros]
	}
	kind := [2]int{network.Shape().Features, network.Shape().Linear}
	if s.workspaces[kind] == nil {
		s.workspaces[kind] = kernels.NewWorkspace(network.Shape())
	}
	return network.ForwardLinear(s.workspaces[kind], features)
}
