// Package qhull binds the Delaunay triangulation of the system's reentrant Qhull (Barber, Dobkin and
// Huhdanpaa 1996). The build tag noqhull leaves the library out.
package qhull
