package simulate

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"galaxynet/src/formats/table"
	"galaxynet/src/haloes/catalogue"
	"galaxynet/src/surveys/suite"
)

const (
	mostCurvature = 0.01
	// mostRepeatedVolume raises the scatter of the summaries by about half as much.
	mostRepeatedVolume = 0.1
	// mostEvolution, in ln(1 + z), lies between a shell and its snapshot. Structure grows by about as much.
	mostEvolution = 0.15
)

// checkDistinct refuses a box that is listed twice, under any name: it would pass for an independent one in the test of infer.
func (l *library) checkDistinct() error {
	boxes := map[string]int{}
	for box, paths := range l.paths {
		var marks []string
		for _, path := range paths {
			mark, err := fingerprint(path)
			if err != nil {
				return err
			}
			marks = append(marks, mark)
		}
		slices.Sort(marks)
		all := fmt.Sprint(marks)
		if first, seen := boxes[all]; seen {
			return fmt.Errorf("%s repeats the haloes of box %d (%s and %s): list each box once, with its own %s",
				l.describe(box), first, paths[0], l.paths[first][0], strings.Join(slices.Concat([]string{"HaloFiles"}, l.Names), ", "))
		}
		boxes[all] = box
	}
	return nil
}

// fingerprint is a file's size and the digest of its start, in which two boxes already differ.
func fingerprint(path string) (string, error) {
	const start = 1 << 18
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return path, err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	digest, err := suite.Digest(io.LimitReader(file, start))
	return fmt.Sprint(info.Size(), digest), err
}

// checkSnapshots makes sure that a box's snapshots, which rise in redshift, can be measured whole or else make the light cone.
func (l *library) checkSnapshots(box int, sources []*catalogue.Snapshot, periodic bool) error {
	if periodic {
		if len(sources) > 1 {
			return fmt.Errorf("%s has %d snapshots, but a periodic box is one; only a survey, with RedshiftRange, takes several",
				l.describe(box), len(sources))
		}
		return nil
	}
	if c := sources[0].Cosmology; math.Abs(c.OmegaMatter+c.OmegaLambda-1) > mostCurvature {
		return fmt.Errorf("%s has Omega0 + OmegaLambda = %g, but light cones are flat", l.describe(box), c.OmegaMatter+c.OmegaLambda)
	}
	return nil
}

// checkEpochs refuses a survey that reaches far from all snapshots of a box.
func (l *library) checkEpochs() error {
	const probes = 100
	for box, redshifts := range l.redshifts {
		for i := range probes + 1 {
			z := l.RedshiftRange[0] + (l.RedshiftRange[1]-l.RedshiftRange[0])*float64(i)/probes
			isNear := func(own float64) bool { return math.Abs(math.Log((1+own)/(1+z))) <= mostEvolution }
			if !slices.ContainsFunc(redshifts, isNear) && !l.AllowOtherRedshifts {
				return fmt.Errorf("%s has snapshots at z = %v, and none near z = %.3g of RedshiftRange: add one, narrow the range, "+
					"or insist with AllowOtherRedshifts=yes", l.describe(box), redshifts, z)
			}
		}
	}
	return nil
}

// checkAlike refuses periodic boxes whose summaries do not compare.
func (l *library) checkAlike() error {
	listsTimes := slices.ContainsFunc(l.statedBy(0), func(s stated) bool { return s.key == "ScaleFactor" })
	for box, size := range l.sizes {
		if math.Abs(size/l.sizes[0]-1) > 1e-4 {
			return fmt.Errorf("%s has %.6g Mpc/h and the first %.6g, but the summaries of periodic boxes compare only at one size",
				l.describe(box), size, l.sizes[0])
		}
		z, first := l.redshifts[box][0], l.redshifts[0][0]
		if math.Abs(z-first) > suite.RedshiftTolerance && !listsTimes && !l.AllowOtherRedshifts {
			return fmt.Errorf("%s is at z = %g and the first at %g, but periodic boxes compare only at one time: "+
				"take the same snapshot of each, or insist with AllowOtherRedshifts=yes", l.describe(box), z, first)
		}
	}
	return nil
}

// checkVolume refuses boxes that the survey sees many times over: its simulations would have the wrong variance and no long waves.
func (s *simulator) checkVolume() error {
	if s.cone.Repeated > mostRepeatedVolume && !s.AllowRepeatedVolume {
		return fmt.Errorf("boxes of %.4g Mpc/h are too small for the survey: %.0f%% of it repeats another part. Take larger boxes, "+
			"a smaller MaskFile or RedshiftRange, or insist with AllowRepeatedVolume=yes", slices.Min(s.sizes), 100*s.cone.Repeated)
	}
	s.Printf("Of the survey's volume, %.0f%% repeats another part", 100*s.cone.Repeated)
	return nil
}

// checkDensity tries a few simulations from all over the table, so that a hopeless run is refused at its start.
func (s *simulator) checkDensity() error {
	trials := min(8, s.Simulations)
	for i := range trials {
		simulation := i * s.Simulations / trials
		if err := s.hold(s.box(simulation)); err != nil {
			return err
		}
		o, err := s.observe(simulation)
		if err != nil || !o.short {
			return err
		}
	}
	return s.tooFewGalaxies(trials, trials)
}

func (s *simulator) tooFewGalaxies(short, all int) error {
	return fmt.Errorf("%d of %d simulations have too few galaxies for the n(z) of %s: lower HOD_LogMmin or SampleLogMass, narrow "+
		"RedshiftRange, or insist with AllowFewGalaxies=yes", short, all, s.DensityFile)
}

// checkSize bounds the tables, which every rank holds.
func (s *simulator) checkSize() error {
	if numbers := s.Simulations * len(s.plan.Entries); numbers > table.MostCells {
		return fmt.Errorf("%d simulations of %d summaries are over %d numbers, which infer cannot read: "+
			"lower Simulations, or take fewer bins", s.Simulations, len(s.plan.Entries), table.MostCells)
	}
	return nil
}
