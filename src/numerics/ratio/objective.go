package ratio

import (
	"math"

	"galaxynet/kernels"
	"galaxynet/src/numerics/adam"
	"galaxynet/src/numerics/random"
)

// The sequences of draws for one network. The order of each epoch takes those from 0 up.
const (
	initialWeightDraws = -1 - iota
	validationContrastDraws
	trainingContrastDraws
)

// tile is some rows of features, and then whatever its loss needs.
type tile struct {
	features []kernels.Row
	given    kernels.Row // the target of a density, or the offsets of contrasts
	lanes    int         // in use
}

// objective is a loss on tiles for training and for validation, which one thread minimises with Adam.
type objective struct {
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

func (o *objective) Shuffle(epoch int) { o.order = o.key.Stream(int64(epoch)).Perm(len(o.training)) }

func (o *objective) Gradient(network *kernels.Network, sums []float64, step int) {
	o.gradient.Sums = sums
	for _, i := range o.order[step*o.tilesPerStep:][:o.tilesPerStep] {
		o.score(network, &o.training[i])
		network.BackwardLinear(o.gradient, o.slopes)
	}
}

func (o *objective) score(network *kernels.Network, t *tile) float64 {
	loss := o.loss(t, network.ForwardLinear(o.gradient.Workspace, t.features), o.slopes)
	for row := range o.slopes {
		clear(o.slopes[row][t.lanes:])
	}
	return loss
}

// Errors leaves out the training set, which nothing here looks at.
func (o *objective) Errors(network *kernels.Network) (training, validation float64) {
	lanes := 0
	for i := range o.validation {
		validation += o.score(network, &o.validation[i])
		lanes += o.validation[i].lanes
	}
	return math.NaN(), validation / float64(lanes)
}

// learn returns the parameters with the least validation error. A network whose outputs are all 0 competes
// too, so what cannot be learnt does no harm. Training starts from the given biases of the last layer.
func (o *objective) learn(shape kernels.Shape, biases []float64, epochs int, rate float64) []float64 {
	o.gradient = kernels.NewGradient(shape)
	o.slopes = make([]kernels.Row, shape.Linear)
	// Many small steps learn most, until there are very many tiles.
	o.tilesPerStep = max(1, int(math.Sqrt(float64(len(o.training))/100)))
	parameters := shape.Initial(o.key.Stream(initialWeightDraws))
	last := shape.Layers()[len(shape.Hidden)]
	clear(parameters[len(parameters)-(last.Inputs+1)*last.Nodes:])
	t := adam.NewTrainer(adam.Schedule{
		MostEpochs: epochs, Patience: epochs, StepsPerEpoch: len(o.training) / o.tilesPerStep,
		Terms: o.tilesPerStep * kernels.TileSize, Rate: rate, Cosine: true,
	}, o, newNetwork(shape, parameters), parameters, new(adam.State))
	t.Validate()
	copy(t.Parameters[len(parameters)-len(biases):], biases)
	// One that is no better than zeros after a quarter of its epochs has nothing to learn.
	for !t.Finished() && (t.History[0].Validation-t.LeastError > o.negligible || t.Epochs < (epochs+3)/4) {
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
