package network

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"galaxynet/kernels"
	"galaxynet/src/formats/textfile"
)

const (
	formatVersion = 1
	// MostStored is the most parameters in a file, over the model and its ensemble.
	MostStored  = 4_000_000
	largestFile = 64 * MostStored // bytes
)

// FittedName is the file of the fitted model in a folder of results.
const FittedName = "model.json"

type modelFile struct {
	Format    int        `json:"format"`
	Features  []Quantity `json:"features"`
	Targets   []Quantity `json:"targets"`
	Wide      bool       `json:"wide"`
	Layers    []Layer    `json:"layers"`
	Capped    bool       `json:"sfr_ceiling,omitempty"`
	TrainedOn *Domain    `json:"trained_on,omitempty"`
	Ensemble  [][]Layer  `json:"ensemble,omitempty"`
}

// JSON is the model's file.
func (m *Model) JSON() ([]byte, error) {
	file := modelFile{formatVersion, m.Features, m.Targets[:], m.Shape.Wide, m.Layers(), m.Capped, m.TrainedOn, nil}
	for _, member := range m.Members() {
		file.Ensemble = append(file.Ensemble, member.Layers())
	}
	return json.MarshalIndent(file, "", " ")
}

// Read reads a model's file.
func Read(path string) (*Model, error) {
	reader, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	text, err := io.ReadAll(io.LimitReader(reader, largestFile))
	if err != nil {
		return nil, textfile.Unreadable(path, err)
	}
	var file modelFile
	if err := json.Unmarshal(text, &file); err != nil {
		if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			path = fmt.Sprintf("%s, line %d", path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
		}
		return nil, fmt.Errorf("%s: not a whole model: %w", path, err)
	}
	// A null would be taken for 0, and is how some programs write NaN.
	var raw struct {
		Layers   []struct{ Weights, Bias json.RawMessage }
		Ensemble []json.RawMessage
	}
	if err := json.Unmarshal(text, &raw); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, l := range raw.Layers {
		if bytes.Contains(slices.Concat(l.Weights, l.Bias), []byte("null")) {
			return nil, fmt.Errorf("%s: layer %d holds null in place of a number", path, i+1)
		}
	}
	for i, member := range raw.Ensemble {
		if bytes.Contains(member, []byte("null")) {
			return nil, fmt.Errorf("%s: member %d of the ensemble holds null in place of a number", path, i+1)
		}
	}
	m, err := file.model()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (f *modelFile) model() (*Model, error) {
	switch {
	case f.Format != formatVersion:
		return nil, fmt.Errorf(`not a model that this release reads: "format" is %d, not %d`, f.Format, formatVersion)
	case len(f.Features) == 0:
		return nil, errors.New("it has no features")
	case Names(f.Targets) != Names(targets[:]) || !f.Targets[0].Log || !f.Targets[1].Log:
		return nil, errors.New(`its targets must be Stellar_mass and then SFR, both with "log": true`)
	case len(f.Layers) < 2 || len(f.Layers) > MostLayers+1:
		return nil, fmt.Errorf("it must have 1 to %d hidden layers and an output layer", MostLayers)
	}
	for i := range f.Features {
		known, err := lookUpFeature(f.Features[i].Name, f.Features[:i])
		if err != nil {
			return nil, err
		}
		f.Features[i].Name = known.Name
	}
	for _, q := range slices.Concat(f.Features, f.Targets) {
		if q.Min >= q.Max || q.Log && q.Min <= 0 {
			return nil, fmt.Errorf("%s cannot be scaled from min %g to max %g", q.Name, q.Min, q.Max)
		}
	}
	m := &Model{Features: f.Features, Targets: [kernels.Outputs]Quantity(f.Targets), Capped: f.Capped, TrainedOn: f.TrainedOn}
	m.Shape = kernels.Shape{Features: len(f.Features), Wide: f.Wide}
	for _, l := range f.Layers[:len(f.Layers)-1] {
		m.Shape.Hidden = append(m.Shape.Hidden, len(l.Bias))
	}
	var err error
	if m.Parameters, err = flatten(m.Shape, f.Layers); err != nil {
		return nil, err
	}
	for i, layers := range f.Ensemble {
		parameters, err := flatten(m.Shape, layers)
		if err != nil {
			return nil, fmt.Errorf("member %d of the ensemble: %w", i+1, err)
		}
		m.Ensemble = append(m.Ensemble, parameters)
	}
	return m, nil
}

func flatten(shape kernels.Shape, layers []Layer) (parameters []float64, err error) {
	if len(layers) != len(shape.Layers()) {
		return nil, fmt.Errorf("it must have %d layers", len(shape.Layers()))
	}
	for i, size := range shape.Layers() {
		l := layers[i]
		if size.Nodes < 1 || size.Nodes > MostNodes {
			return nil, fmt.Errorf("layer %d has %d nodes, but may have 1 to %d", i+1, size.Nodes, MostNodes)
		}
		if len(l.Weights) != size.Nodes || len(l.Bias) != size.Nodes ||
			slices.ContainsFunc(l.Weights, func(row []float64) bool { return len(row) != size.Inputs }) {
			return nil, fmt.Errorf("layer %d must have %d biases and %d rows of %d weights", i+1, size.Nodes, size.Nodes, size.Inputs)
		}
		parameters = slices.Concat(parameters, slices.Concat(l.Weights...), l.Bias)
	}
	return parameters, nil
}
