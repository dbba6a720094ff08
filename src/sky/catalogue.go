// Package sky is a redshift survey: its selection, its randoms, and the light cone that observes a box as it would.
// Distances are comoving, in Mpc/h.
package sky

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/cosmology"
	"galaxynet/src/csvfile"
	"galaxynet/src/table"
)

const degree = math.Pi / 180

// Object is a galaxy or a random.
type Object struct {
	Direction        r3.Vec
	Redshift, Weight float64
}

// Angles are the right ascension and declination of a vector, in degrees.
func Angles(v r3.Vec) (ra, dec float64) {
	return math.Mod(math.Atan2(v.Y, v.X)/degree+360, 360), math.Atan2(v.Z, math.Hypot(v.X, v.Y)) / degree
}

// CSV is a catalogue as Read takes it, without weights.
func CSV(objects []Object) ([]byte, error) {
	rows := make([][]float64, len(objects))
	for i, o := range objects {
		ra, dec := Angles(o.Direction)
		rows[i] = []float64{ra, dec, o.Redshift}
	}
	return csvfile.Exact([]string{"ra", "dec", "z"}, rows)
}

// Header opens a table of galaxies, on the sky or in a box.
func Header(path string) (*table.Table, error) {
	return table.Open(path, func(name string) bool {
		return slices.Contains([]string{"ra", "dec", "z", "redshift", "weight", "x", "y"}, name)
	})
}

// Read reads the columns ra, dec, z or redshift, and weight if there is one; or just those first three, in order.
func Read(path string, threads int) (objects []Object, err error) {
	t, err := Header(path)
	if err == nil && t.Names == nil {
		t, err = table.OpenNumbers(path, "ra", "dec", "z")
	}
	if err != nil {
		return nil, err
	}
	ra, dec, z, weight := t.Column("ra"), t.Column("dec"), t.Column("redshift", "z"), t.Column("weight")
	if t.Column("x").Index >= 0 { // then z is a coordinate
		z = t.Column("redshift")
	}
	if min(ra.Index, dec.Index, z.Index) < 0 {
		return nil, fmt.Errorf("%s must have the columns ra, dec, and z or redshift, for a survey", path)
	}
	err = table.Read(t, table.Range{To: t.Size}, threads, func(s *table.Scanner, o *Object) {
		sinRA, cosRA := math.Sincos(degree * within(s, &ra, -360, 360))
		sinDec, cosDec := math.Sincos(degree * within(s, &dec, -90, 90))
		if *o = (Object{r3.Vec{X: cosDec * cosRA, Y: cosDec * sinRA, Z: sinDec}, within(s, &z, -1, mostRedshift), 1}); weight.Index >= 0 {
			o.Weight = within(s, &weight, 0, 1e9)
		}
	}, func(b *table.Batch[Object]) error {
		objects = append(objects, b.Rows...)
		return nil
	})
	return objects, err
}

func within(s *table.Scanner, c *table.Column, low, high float64) float64 {
	x := s.Float(c)
	if !(x >= low && x <= high) {
		s.Reject(c, fmt.Sprintf("a number from %g to %g", low, high))
	}
	return x
}

const mostRedshift = 20

// Distances converts between redshift and distance, to a part in a million.
type Distances struct {
	Distance, Redshift func(float64) float64
}

// NewDistances tabulates a cosmology, to a little beyond some redshift.
func NewDistances(c cosmology.Cosmology, redshift float64) Distances {
	const steps = 4096
	redshifts, distances := make([]float64, steps), make([]float64, steps)
	for i := 1; i < steps; i++ {
		redshifts[i] = math.Expm1(math.Log(1.05*(1+redshift)) * float64(i) / steps)
		middle := 1 / (1 + (redshifts[i]+redshifts[i-1])/2)
		distances[i] = distances[i-1] + cosmology.SpeedOfLight/(100*c.E(middle))*(redshifts[i]-redshifts[i-1])
	}
	return Distances{cosmology.Line(redshifts, distances), cosmology.Line(distances, redshifts)}
}
