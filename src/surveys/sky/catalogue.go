// Package sky is a redshift survey: its selection, its randoms, and the light cone that observes a box as it would.
// Distances are comoving, in Mpc/h.
package sky

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/formats/table"
	"galaxynet/src/surveys/kdtree"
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
	return table.Exact([]string{"ra", "dec", "z"}, rows)
}

// Header opens a table of galaxies, on the sky or in a box.
func Header(path string) (*table.Table, error) {
	return table.Open(path, func(name string) bool {
		return slices.Contains([]string{"ra", "dec", "z", "redshift", "x", "y"}, name) || weightName.MatchString(name)
	})
}

// Catalogue is a file of galaxies or randoms.
type Catalogue struct {
	Path    string
	Objects []Object
	FKP     []StatedFKP // of some of them, if the file has that column
}

// Read reads the columns ra, dec, z or redshift, and any weights; or just those first three, in order.
func Read(path string, threads int) (*Catalogue, error) {
	t, err := Header(path)
	if err == nil && t.Names == nil {
		t, err = table.OpenNumbers(path, "ra", "dec", "z")
	}
	if err != nil {
		return nil, err
	}
	ra, dec, z := t.Column("ra"), t.Column("dec"), t.Column("redshift", "z")
	if t.Column("x").Index >= 0 { // then z is a coordinate
		z = t.Column("redshift")
	}
	if min(ra.Index, dec.Index, z.Index) < 0 {
		return nil, fmt.Errorf("%s must have the columns ra, dec, and z or redshift, for a survey", path)
	}
	weights, err := findWeights(t)
	if err != nil {
		return nil, err
	}
	if err := checkDegrees(t, ra, dec); err != nil {
		return nil, err
	}
	type row struct {
		Object
		fkp float64
	}
	const rowsPerFKP = 16 // one FKP weight is kept of this many, enough to compare them with the survey's
	c := &Catalogue{Path: path}
	err = table.Read(t, table.Range{To: t.Size}, threads, func(s *table.Scanner, r *row) {
		sinRA, cosRA := math.Sincos(degree * within(s, &ra, -360, 360))
		sinDec, cosDec := math.Sincos(degree * within(s, &dec, -90, 90))
		r.Direction = r3.Vec{X: cosDec * cosRA, Y: cosDec * sinRA, Z: sinDec}
		r.Redshift = within(s, &z, leastRedshift, mostRedshift)
		r.Weight = weights.read(s)
		r.fkp = weightIn(s, &weights.fkp)
	}, func(b *table.Batch[row]) error {
		for _, r := range b.Rows {
			if weights.fkp.Index >= 0 && len(c.Objects)%rowsPerFKP == 0 {
				c.FKP = append(c.FKP, StatedFKP{r.Redshift, r.fkp})
			}
			c.Objects = append(c.Objects, r.Object)
		}
		return nil
	})
	return c, err
}

// checkDegrees refuses a row of units that gives an angle in radians or hours.
func checkDegrees(t *table.Table, ra, dec table.Column) error {
	if notDegrees.MatchString(t.Unit(ra)) || notDegrees.MatchString(t.Unit(dec)) {
		return fmt.Errorf("%s, line %d: ra and dec must be in degrees", t.Path, t.Units.Number)
	}
	return nil
}

var notDegrees = regexp.MustCompile(`(?i)\b(rad|radians?|h|hours?|hourangle)\b`)

// CheckRepeats refuses a catalogue in which more objects coincide than rounding explains. They would pass for clustering.
func (c *Catalogue) CheckRepeats() error {
	place := func(i int) r3.Vec { return r3.Scale(1+c.Objects[i].Redshift, c.Objects[i].Direction) }
	return kdtree.CheckRepeats(c.Path, len(c.Objects), place)
}

func within(s *table.Scanner, c *table.Column, low, high float64) float64 {
	x := s.Float(c)
	if !(x >= low && x <= high) {
		s.Reject(c, fmt.Sprintf("a number from %g to %g", low, high))
	}
	return x
}

// No galaxy approaches at over 3000 km/s. Lower values are flags, such as -1.
const leastRedshift, mostRedshift = -0.01, 20
