// Package summary reduces a catalogue of galaxies to one row of numbers, in the same way for an observation and for simulations.
package summary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/formats/params"
	"galaxynet/src/formats/textfile"
	"galaxynet/src/machine/qhull"
	"galaxynet/src/machine/threads"
	"galaxynet/src/surveys/kdtree"
	"galaxynet/src/surveys/sky"
	"galaxynet/src/surveys/spectra"
)

// The summaries, as the key Summaries names them.
const (
	Density = "density"
	Power   = "power"
	Voids   = "voids"
	Cross   = "cross"
)

const mostEntries, mostBins = 100_000, 10_000

// Entry describes one number.
type Entry struct {
	Name, Kind string
	Order      int
	Radii      [2]float64 // of the voids
	Redshifts  [2]float64 // of the voids that are counted, or zeros for all
	K          spectra.Bin
}

// Plan is what to measure. Any threads may use it at once.
type Plan struct {
	Entries []Entry

	keys      params.Summary
	kinds     []string
	orders    []int
	boxSize   float64
	survey    *sky.Survey // or else a periodic box
	estimator *spectra.Estimator
}

// New checks the keys. InBox or InSurvey completes the plan.
func New(keys params.Summary, voidRedshiftBins []float64) (*Plan, error) {
	p := &Plan{keys: keys, kinds: textfile.Fields(strings.ToLower(keys.Summaries))}
	var mistakes []error
	known := []string{Density, Power, Voids, Cross}
	if len(p.kinds) == 0 || slices.ContainsFunc(p.kinds, func(kind string) bool { return !slices.Contains(known, kind) }) {
		mistakes = append(mistakes, fmt.Errorf("the key Summaries is %q, but must list some of: %s",
			keys.Summaries, strings.Join(known, ", ")))
	}
	for _, l := range slices.Compact(slices.Sorted(slices.Values(keys.Multipoles))) {
		p.orders = append(p.orders, int(l))
		if l != 0 && l != 2 && l != 4 {
			mistakes = append(mistakes, fmt.Errorf("the key Multipoles has %g, but may have only 0, 2 and 4", l))
		}
	}
	mistakes = append(mistakes, checkEdges("KBins", keys.KBins), checkEdges("VoidRadiusBins", keys.VoidRadiusBins),
		checkEdges("VoidRedshiftBins", voidRedshiftBins))
	if most := slices.Max(keys.VoidRadiusBins); p.Wants(Cross) && slices.Max(keys.CrossVoidRadii) >= most {
		mistakes = append(mistakes, fmt.Errorf("the key CrossVoidRadii must lie below the last of VoidRadiusBins, %g", most))
	}
	if entries := p.mostEntries(voidRedshiftBins); entries > mostEntries {
		mistakes = append(mistakes, fmt.Errorf("the keys KBins, CrossVoidRadii, VoidRadiusBins and VoidRedshiftBins give %d summaries, "+
			"but the limit is %d: take fewer bins", entries, mostEntries))
	}
	if p.FindsVoids() {
		mistakes = append(mistakes, qhull.Missing)
	}
	return p, errors.Join(mistakes...)
}

// checkEdges passes a key that is not given.
func checkEdges(key string, edges []float64) error {
	rise := slices.IsSorted(edges) && len(slices.Compact(slices.Clone(edges))) == len(edges)
	if bins := len(edges) - 1; edges != nil && (bins < 1 || bins > mostBins || !rise) {
		return fmt.Errorf("the key %s needs rising edges of 1 to %d bins", key, mostBins)
	}
	return nil
}

// mostEntries counts the bins of the spectra before those without a mode are left out.
func (p *Plan) mostEntries(voidRedshiftBins []float64) (entries int) {
	keys := p.keys
	spectrum := len(p.orders) * (len(keys.KBins) - 1)
	voids := (len(keys.VoidRadiusBins) - 1) * max(1, len(voidRedshiftBins)-1)
	counts := map[string]int{Density: 1, Power: spectrum, Voids: voids, Cross: spectrum * len(keys.CrossVoidRadii)}
	for _, kind := range p.kinds {
		entries += counts[kind]
	}
	return entries
}

// Wants reports whether Summaries lists a kind.
func (p *Plan) Wants(kind string) bool { return slices.Contains(p.kinds, kind) }

// FindsVoids reports whether any summary needs them.
func (p *Plan) FindsVoids() bool { return p.Wants(Voids) || p.Wants(Cross) }

// NeedsSpectra reports whether any summary is one.
func (p *Plan) NeedsSpectra() bool { return p.Wants(Power) || p.Wants(Cross) }

// WithoutSpectra leaves those out, and reports whether any summary is left.
func (p *Plan) WithoutSpectra() bool {
	p.kinds = slices.DeleteFunc(p.kinds, func(kind string) bool { return kind == Power || kind == Cross })
	return len(p.kinds) > 0
}

func (p *Plan) mesh(box r3.Box) (*spectra.Mesh, error) {
	mesh, err := spectra.NewMesh(box, p.keys.KBins, p.keys.MeshOversampling)
	if err != nil {
		return nil, fmt.Errorf("the key KBins: %w", err)
	}
	return mesh, nil
}

// InBox measures a periodic box, whose side is in Mpc/h.
func (p *Plan) InBox(size float64) error {
	p.boxSize = size
	if p.NeedsSpectra() {
		mesh, err := p.mesh(r3.NewBox(0, 0, 0, size, size, size))
		if err != nil {
			return err
		}
		p.estimator = spectra.InBox(mesh, p.orders)
	}
	p.layOut(nil)
	return nil
}

// InSurvey measures a survey, which for spectra needs randoms.
func (p *Plan) InSurvey(pool *threads.Pool, s *sky.Survey) error {
	p.survey = s
	if p.NeedsSpectra() {
		const padding = 1.2 // which keeps opposite edges apart on the periodic mesh
		randoms := p.Points(s.Randoms)
		densities := make([]float32, len(s.Randoms))
		for i, o := range s.Randoms {
			densities[i] = float32(s.RandomDensity(o.Redshift))
		}
		bounds := kdtree.Bounds(randoms.Places)
		size := r3.Add(r3.Scale(padding, bounds.Size()), r3.Vec{X: 1, Y: 1, Z: 1})
		mesh, err := p.mesh(r3.Box{Min: bounds.Min, Max: r3.Add(bounds.Min, size)})
		if err != nil {
			return err
		}
		p.estimator = spectra.InSurvey(pool, mesh, p.orders, randoms, densities)
	}
	p.layOut(s.VoidRedshiftBins)
	return nil
}

// Points places and weights a survey's objects.
func (p *Plan) Points(objects []sky.Object) spectra.Points {
	points := spectra.Points{Places: make([]r3.Vec, len(objects)), Weights: make([]float32, len(objects))}
	for i, o := range objects {
		points.Places[i] = p.survey.Place(o)
		points.Weights[i] = float32(o.Weight * p.survey.FKPWeight(o.Redshift))
	}
	return points
}

func (p *Plan) layOut(redshifts []float64) {
	addSpectra := func(kind, name string, radii [2]float64) {
		for _, l := range p.orders {
			for _, bin := range p.estimator.Bins {
				fullName := fmt.Sprintf("%s_l%d_k%.6g", name, l, (bin.Low+bin.High)/2)
				p.Entries = append(p.Entries, Entry{Name: fullName, Kind: kind, Order: l, Radii: radii, K: bin})
			}
		}
	}
	radii := p.keys.VoidRadiusBins
	if p.Wants(Density) {
		p.Entries = append(p.Entries, Entry{Name: "log_density", Kind: Density})
	}
	if p.Wants(Power) {
		addSpectra(Power, Power, [2]float64{})
	}
	for z := 0; p.Wants(Voids) && z < max(1, len(redshifts)-1); z++ {
		for r := range len(radii) - 1 {
			e := Entry{Name: fmt.Sprintf("voids_r%.6g", (radii[r]+radii[r+1])/2), Kind: Voids, Radii: [2]float64(radii[r:])}
			if redshifts != nil {
				e.Name = fmt.Sprintf("%s_z%.6g", e.Name, (redshifts[z]+redshifts[z+1])/2)
				e.Redshifts = [2]float64(redshifts[z:])
			}
			p.Entries = append(p.Entries, e)
		}
	}
	for _, least := range slices.Compact(slices.Sorted(slices.Values(p.keys.CrossVoidRadii))) {
		if p.Wants(Cross) {
			addSpectra(Cross, fmt.Sprintf("cross_r%.6g", least), [2]float64{least, radii[len(radii)-1]})
		}
	}
}

// Names names the numbers of a row.
func (p *Plan) Names() (names []string) {
	for _, e := range p.Entries {
		names = append(names, e.Name)
	}
	return names
}
