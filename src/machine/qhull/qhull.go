//go:build !noqhull

package qhull

/*
#cgo LDFLAGS: -lqhull_r -lm
#include <stdint.h>
#include <stdlib.h>
#include <libqhull_r/qhull_ra.h>

// delaunay returns the number of tetrahedra, or -1. The caller frees the corners and the message.
static int delaunay(double *points, int count, char *options, int32_t **corners, char **message) {
	size_t length;
	FILE *messages = open_memstream(message, &length);
	qhT state, *qh = &state;
	int tetrahedra = -1, unused;
	qh_zero(qh, messages);
	if (!qh_new_qhull(qh, 3, count, points, False, options, NULL, messages) && (*corners = malloc(16 * (size_t)qh->num_facets))) {
		facetT *facet;
		tetrahedra = 0;
		FORALLfacets {
			if (facet->upperdelaunay) continue;
			for (int i = 0; i < 4; i++) (*corners)[4 * tetrahedra + i] = qh_pointid(qh, SETelemt_(facet->vertices, i, vertexT)->point);
			tetrahedra++;
		}
	}
	qh_freeqhull(qh, !qh_ALL);
	qh_memfreeshort(qh, &unused, &unused);
	fclose(messages);
	return tetrahedra;
}
*/
import "C"

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"gonum.org/v1/gonum/spatial/r3"
)

// Missing is nil, as this build has Qhull.
var Missing error

// Qt leaves only tetrahedra, Q5 skips a check of the finished hull, Q7 works depth first, and Q12 lets wide facets pass.
var options = C.CString("qhull d Qt Q5 Q7 Q12")

// Delaunay returns the corners of each tetrahedron, of five points or more. Any threads may call it at once.
func Delaunay(points []r3.Vec) ([][4]int32, error) {
	var corners *C.int32_t
	var message *C.char
	count := C.delaunay((*C.double)(&points[0].X), C.int(len(points)), options, &corners, &message)
	defer C.free(unsafe.Pointer(corners))
	defer C.free(unsafe.Pointer(message))
	if count < 0 {
		first, _, _ := strings.Cut(strings.TrimSpace(C.GoString(message)), "\n")
		return nil, errors.New("the triangulation failed: " + first)
	}
	return slices.Clone(unsafe.Slice((*[4]int32)(unsafe.Pointer(corners)), count)), nil
}
