package hod

import (
	"math"
	"slices"

	"galaxynet/src/surveys/halobox"
)

// unresolved is the share of the galaxies that belongs to hosts below the fullest bins of mass, where a
// box's mass function turns over. A complete one rises at least as M^-0.9 there. It is NaN without galaxies.
func (h *hosts) unresolved(p halobox.Keys) float64 {
	if h.bins == nil {
		return math.NaN()
	}
	most := len(slices.MaxFunc(h.bins, func(a, b bin) int { return len(a.hosts) - len(b.hosts) }).hosts)
	resolved := h.bins[slices.IndexFunc(h.bins, func(b bin) bool { return 3*len(b.hosts) >= 2*most }):] // leaves room for noise
	m := newModel(p.Occupation, h.Scale)
	galaxies := func(hosts, logMass float64) float64 {
		centrals, satellites := m.mean(logMass)
		return hosts * (centrals + satellites)
	}
	const slope, reach = 0.9, 3 // the mass function is continued by so many dex
	var missing, found float64
	for below := binWidth; below < reach; below += binWidth {
		missing += galaxies(float64(most)*math.Pow(10, slope*below), resolved[0].heaviest-below)
	}
	for _, b := range resolved {
		found += galaxies(float64(len(b.hosts)), b.heaviest)
	}
	return missing / (missing + found)
}
