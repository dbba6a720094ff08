// Command generate writes the assembly kernels: each once, for every instruction set in isa.go.
// `make kernels` runs it.
package main

import "github.com/mmcloughlin/avo/build"

// Sizes that package kernels declares too; its tests fail if they differ.
const (
	tileSize = 128          // haloes in a row
	rowBytes = 4 * tileSize // float32 each
	leafSize = 32           // points in a leaf of the k-d tree
)

func main() {
	build.ConstraintExpr("!purego")
	for _, set := range []isa{avx512, avx2} {
		set.forward()
		set.backward()
		set.gradient()
		set.affine()
		set.mixture()
		set.locate()
		set.countPairs("countInSphere", false)
		set.countPairs("countInCylinder", true)
		set.binPairs()
	}
	adam()
	prefetch()
	splitWords()
	parseNumbers()
	build.Generate()
}
