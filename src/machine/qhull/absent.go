//go:build noqhull

package qhull

import (
	"errors"

	"gonum.org/v1/gonum/spatial/r3"
)

// Missing says why there is no triangulation.
var Missing = errors.New("voids need Qhull, which this build lacks: install it (libqhull-dev on Debian, qhull-devel on Red Hat, " +
	"qhull from conda-forge) and build again, or give Summaries=density,power")

// Delaunay returns Missing.
func Delaunay([]r3.Vec) ([][4]int32, error) { return nil, Missing }
