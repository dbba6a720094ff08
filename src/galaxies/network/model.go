// Package network is the model that maps a halo to its galaxy: its inputs and their scaling,
// its layers, its file, and the range in which it can be trusted.
package network

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"galaxynet/kernels"
	"galaxynet/src/formats/params"
	"galaxynet/src/haloes/schema"
	"galaxynet/src/numerics/random"
)

// Limits of a network's size.
const (
	MostNodes  = 64 // in a layer
	MostLayers = 32 // hidden
)

// Model is a network with the meaning of its inputs and outputs.
type Model struct {
	Features   []Quantity
	Targets    [kernels.Outputs]Quantity
	Shape      kernels.Shape
	Parameters []float64
	Capped     bool        // its SFRs are held to the Ceiling, as those of every fit are
	TrainedOn  *Domain     // nil if unknown
	Ensemble   [][]float64 // the parameters of refits, whose spread is the model's uncertainty
}

// Members are the ensemble's refits, as ordinary models.
func (m *Model) Members() (members []*Model) {
	for _, parameters := range m.Ensemble {
		member := *m
		member.Parameters = parameters
		member.Ensemble = nil
		members = append(members, &member)
	}
	return members
}

// New returns an untrained model, with LeCun's normal initialisation. Its features are those that
// the keys name, or else the default ones that are available.
func New(keys params.Training, available schema.Fields, seed int64) (*Model, error) {
	features, err := parseFeatures(keys.Features)
	if err != nil {
		return nil, err
	}
	if features == nil {
		features, _ = Available(DefaultFeatures(), available)
	}
	shape, err := parseLayers(keys.Layers)
	if err != nil {
		return nil, err
	}
	shape.Features = len(features)
	parameters := shape.Initial(random.NewKey(seed, random.InitialWeights).Stream(0))
	return &Model{Features: features, Targets: targets, Shape: shape, Parameters: parameters}, nil
}

var layerGroup = regexp.MustCompile(`^(?:(\d{1,9})x)?(\d{1,9})$`)

// parseLayers reads the paper's names for architectures, such as 4x16+2x8 and 4x16+2x8-S.
func parseLayers(text string) (shape kernels.Shape, err error) {
	groups, plain := strings.CutSuffix(strings.ToLower(strings.ReplaceAll(text, " ", "")), "-s")
	shape.Wide = !plain
	for group := range strings.SplitSeq(groups, "+") {
		match := layerGroup.FindStringSubmatch(group)
		if match == nil {
			return shape, fmt.Errorf("the key Layers is %q, but must look like 4x16+2x8, or 4x16+2x8-S for a plain stack", text)
		}
		count := 1
		if match[1] != "" {
			count, _ = strconv.Atoi(match[1]) // the pattern admits only digits
		}
		nodes, _ := strconv.Atoi(match[2])
		if count < 1 || len(shape.Hidden)+count > MostLayers || nodes < 1 || nodes > MostNodes {
			return shape, fmt.Errorf("the key Layers is %q, but a network has 1 to %d hidden layers of 1 to %d nodes",
				text, MostLayers, MostNodes)
		}
		for range count {
			shape.Hidden = append(shape.Hidden, nodes)
		}
	}
	return shape, nil
}

// Layers splits the parameters into views of each layer's weights and biases.
func (m *Model) Layers() (layers []Layer) {
	rest := m.Parameters
	for _, size := range m.Shape.Layers() {
		var l Layer
		for range size.Nodes {
			l.Weights, rest = append(l.Weights, rest[:size.Inputs]), rest[size.Inputs:]
		}
		l.Bias, rest = rest[:size.Nodes], rest[size.Nodes:]
		layers = append(layers, l)
	}
	return layers
}

// Layer is a row of weights and a bias for each node.
type Layer struct {
	Weights [][]float64 `json:"weights"`
	Bias    []float64   `json:"bias"`
}

// Pack returns the network for the kernels. Its outputs are log stellar mass and log SFR.
func (m *Model) Pack() *kernels.Network {
	var toLogs [kernels.Outputs]kernels.Affine
	for i, target := range m.Targets {
		toLogs[i] = target.Scaling().inverse()
	}
	packed := kernels.NewNetwork(m.Shape, toLogs)
	packed.Centres = m.Centres()
	packed.Capped = m.Capped
	packed.SetParameters(m.Parameters)
	return packed
}
