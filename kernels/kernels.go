// Package kernels holds the hot loops: the network's forward and backward passes, the deposit
// of galaxies on a grid, the pair counts of two leaves, and the reading of text. Each has vector
// forms and a plain Go twin that defines its meaning. Callers never ask which one runs.
package kernels

import (
	"fmt"
	"strings"
)

// TileSize is the number of haloes that a kernel takes at once.
const TileSize = 128

// Row holds one quantity for the haloes of a tile.
type Row [TileSize]float32

// Tiles is the number of tiles that n haloes need.
func Tiles(n int) int { return (n + TileSize - 1) / TileSize }

// instructionSet is one form of every kernel. The twins in plain.go document them.
type instructionSet struct {
	name         string
	forward      func(out, in []Row, weights []float32, nodes int)
	backward     func(out, in []Row, weights []float32, activations []Row)
	gradient     func(sums []float64, delta, in []Row)
	affine       func(out, in *Row, scale, offset float32)
	mixture      func(peakAndRatio *[2]Row, y *Row, terms, slopes []Row)
	adam         func(parameters, gradient []float64, mean, meanSquare []float32, rate, perTerm float32)
	prefetch     func(row *float32)
	locate       func(out *shares, logMass, logSFR *Row, axes *gridAxes) (finite bool)
	countPairs   func(below []int64, a, b *Leaf, m *Metric, squaredEdges []float32)
	binPairs     func(cells *[LeafSize * LeafSize]int32, a, b *Leaf, m *Metric, squaredEdges []float32, reach float32) int
	mostEdges    int // that countPairs takes at once
	splitWords   func(starts, lineEnds []uint32, text []byte) (words, lines int)
	parseNumbers func(values []float64, text []byte, starts, columns []uint32)
}

var (
	available = append(vectorSets(), plain) // fastest first
	active    = available[0]
)

// Name names the instruction set in use.
func Name() string { return active.name }

// Available names the instruction sets that this processor runs, fastest first.
func Available() []string {
	names := make([]string, len(available))
	for i, set := range available {
		names[i] = set.name
	}
	return names
}

// Use selects an instruction set by name; "auto" is the fastest. No kernel may be running.
func Use(name string) error {
	for _, set := range available {
		if name == "auto" || name == set.name {
			active = set
			return nil
		}
	}
	return fmt.Errorf("this processor cannot run the %s kernels; it runs %s", name, strings.Join(Available(), ", "))
}
