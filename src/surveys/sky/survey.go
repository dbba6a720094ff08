package sky

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"galaxynet/src/machine/threads"
	"galaxynet/src/numerics/random"
)

const (
	mostRandoms = 1e8 // so many take 10 GB on every rank
	radialBins  = 100 // of redshift, for the density of the randoms
)

// The sequences of draws that lay out a survey. They do not follow from Seed, so that an observation and all simulations
// have the same randoms.
const (
	areaDraws = iota
	randomDirectionDraws
	randomRedshiftDraws
	probeDraws
	tiltDraws
)

func layoutKey(sequence int64) random.Key { return random.NewKey(0, random.Survey).With(sequence) }

// Survey is a selection with its area and its randoms.
type Survey struct {
	*Selection
	Footprint
	Area    float64  // steradians
	Randoms []Object // nil if nothing tells where to draw them

	randomDensity [radialBins]float64
	dataPerRandom float64
}

// New completes a selection. An n(z) or a footprint that is not given is taken from the observed galaxies, if there are any.
func New(pool *threads.Pool, selection *Selection, galaxies []Object) (s *Survey, err error) {
	s = &Survey{Selection: selection}
	masked := s.MaskFile != "" || galaxies == nil
	var even []Object // directions that fill the mask evenly, as simulated galaxies do
	if masked {
		const areaProbes = 1 << 19
		even, s.Area = s.directions(pool, areaProbes, areaDraws)
		if s.Area == 0 {
			return nil, errors.New("MaskFile and VetoFiles leave nothing of the sky")
		}
	}
	randoms := new(Catalogue)
	if s.RandomFile != "" {
		if randoms, err = s.readRandoms(pool); err != nil {
			return nil, err
		}
	} else if masked {
		if err := s.drawRandoms(pool, galaxies); err != nil {
			return nil, err
		}
	}
	tracers := s.Randoms
	if tracers == nil {
		tracers = galaxies
	}
	s.Footprint = newFootprint(tracers, s.FootprintNside)
	s.Area = cmp.Or(s.Area, s.area)
	s.dataPerRandom = float64(len(galaxies)) / float64(len(tracers))
	for _, o := range tracers {
		s.randomDensity[s.radialBin(o.Redshift)]++
	}
	edges := floats.Span(make([]float64, radialBins+1), s.RedshiftRange[0], s.RedshiftRange[1])
	for i := range s.randomDensity {
		s.randomDensity[i] /= s.Area * s.volume(edges[i], edges[i+1])
	}
	switch {
	case galaxies != nil && s.Randoms != nil:
		err = s.checkRandoms(galaxies, true)
	case galaxies == nil && s.RandomFile != "":
		s.drawRedshifts(pool, even, nil)
		err = s.checkRandoms(even, false)
	}
	return s, cmp.Or(err, s.CheckFKP(randoms))
}

func (s *Survey) readRandoms(pool *threads.Pool) (*Catalogue, error) {
	randoms, err := Read(s.RandomFile, pool.Size())
	if err == nil && !s.AllowRepeatedGalaxies {
		err = randoms.CheckRepeats()
	}
	if err != nil {
		return nil, err
	}
	s.Randoms = s.Keep(randoms.Objects)
	if len(s.Randoms) == 0 {
		return nil, fmt.Errorf("%s has no random within the survey", s.RandomFile)
	}
	return randoms, nil
}

// directions draws uniformly within the mask, and measures its area, which is 0 if it finds none.
func (s *Selection) directions(pool *threads.Pool, count int, sequence int64) (objects []Object, area float64) {
	const perTask, hopeless = 1 << 12, 1 << 20
	if s.mask.Cover() == 0 {
		return nil, 0
	}
	objects = make([]Object, count)
	tries := make([]float64, (count+perTask-1)/perTask)
	fill := func(_, from, to int) {
		stream := layoutKey(sequence).Stream(int64(from))
		tried := &tries[from/perTask]
		for i := from; i < to; *tried++ {
			if unit := s.mask.Draw(stream); s.inMask(unit) {
				objects[i] = Object{Direction: unit, Weight: 1}
				i++
			} else if *tried > hopeless*float64(i+1-from) {
				*tried = math.Inf(1)
				return
			}
		}
	}
	fill(0, 0, min(count, perTask))
	if !math.IsInf(tries[0], 0) {
		tries[0] = 0
		pool.Ranges(count, perTask, fill)
	}
	return objects, s.mask.Cover() * float64(count) / floats.Sum(tries)
}

// expected is the number of galaxies in each shell.
func (s *Survey) expected() (counts []float64) {
	for _, b := range s.shells {
		counts = append(counts, b.density*s.Area*s.volume(b.low, b.high))
	}
	return counts
}

// cumulative is the number of galaxies up to each shell's end. Without shells there is one, of the observed galaxies.
func (s *Survey) cumulative(galaxies []Object) []float64 {
	if s.shells == nil {
		return []float64{float64(len(galaxies))}
	}
	return floats.CumSum(make([]float64, len(s.shells)), s.expected())
}

func (s *Survey) drawRandoms(pool *threads.Pool, galaxies []Object) error {
	total := slices.Max(s.cumulative(galaxies))
	if total*s.RandomFactor > mostRandoms {
		return fmt.Errorf("this survey of %.2g galaxies needs %.2g randoms, but the limit is %g: lower RandomFactor, or check the unit of "+
			"nbar in DensityFile", total, total*s.RandomFactor, mostRandoms)
	}
	s.Randoms, _ = s.directions(pool, int(total*s.RandomFactor)+1, randomDirectionDraws)
	s.drawRedshifts(pool, s.Randoms, galaxies)
	return nil
}

// drawRedshifts follows the n(z), or else the galaxies.
func (s *Survey) drawRedshifts(pool *threads.Pool, objects, galaxies []Object) {
	below := s.cumulative(galaxies)
	total := below[len(below)-1]
	key := layoutKey(randomRedshiftDraws)
	pool.Ranges(len(objects), 1<<14, func(_, from, to int) {
		for i := from; i < to; i++ {
			quantile := total * key.Uniform(int64(2*i))
			if s.shells == nil {
				objects[i].Redshift = galaxies[int(quantile)].Redshift
				continue
			}
			b := s.shells[sort.SearchFloat64s(below, quantile)]
			near, far := s.Distance(b.low), s.Distance(b.high)
			objects[i].Redshift = s.Redshift(math.Cbrt(near*near*near + key.Uniform(int64(2*i+1))*(far*far*far-near*near*near)))
		}
	})
}

func (s *Survey) radialBin(redshift float64) int {
	return int(min(max(radialBins*(redshift-s.RedshiftRange[0])/(s.RedshiftRange[1]-s.RedshiftRange[0]), 0), radialBins-1))
}

// RandomDensity is the number of randoms per volume.
func (s *Survey) RandomDensity(redshift float64) float64 {
	return s.randomDensity[s.radialBin(redshift)]
}

// FKPWeight is that of Feldman, Kaiser and Peacock (1994).
func (s *Survey) FKPWeight(redshift float64) float64 {
	if s.shells != nil {
		return 1 / (1 + s.FKPPower*s.shells[s.shellAt(redshift)].density)
	}
	return 1 / (1 + s.FKPPower*s.dataPerRandom*s.RandomDensity(redshift))
}

// Volume is the whole survey's.
func (s *Survey) Volume() float64 { return s.Area * s.volume(s.RedshiftRange[0], s.RedshiftRange[1]) }

// Place is where an object lies.
func (s *Survey) Place(o Object) r3.Vec { return r3.Scale(s.Distance(o.Redshift), o.Direction) }
