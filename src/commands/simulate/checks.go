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

// mostCurvature is the |Omega_k| up to which a box counts as flat.
const mostCurvature = 0.01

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
				l.Describe(box), first, paths[0], l.paths[first][0], strings.Join(slices.Concat([]string{"HaloFiles"}, l.Names), ", "))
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
				l.Describe(box), len(sources))
		}
		return nil
	}
	if c := sources[0].Cosmology; math.Abs(c.OmegaMatter+c.OmegaLambda-1) > mostCurvature {
		return fmt.Errorf("%s has Omega0 + OmegaLambda = %g, but light cones are flat", l.Describe(box), c.OmegaMatter+c.OmegaLambda)
	}
	return nil
}

// checkAlike refuses periodic boxes whose summaries do not compare.
func (l *library) checkAlike() error {
	const sameSize = 1e-4
	listsTimes := slices.ContainsFunc(l.statedBy(0), func(s stated) bool { return s.key == "ScaleFactor" })
	for box, size := range l.sizes {
		if math.Abs(size/l.sizes[0]-1) > sameSize {
			return fmt.Errorf("%s has %.6g Mpc/h and the first %.6g, but the summaries of periodic boxes compare only at one size",
				l.Describe(box), size, l.sizes[0])
		}
		z, first := l.redshifts[box][0], l.redshifts[0][0]
		if math.Abs(z-first) > suite.RedshiftTolerance && !listsTimes && !l.job.AllowOtherRedshifts {
			return fmt.Errorf("%s is at z = %g and the first at %g, but periodic boxes compare only at one time: "+
				"take the same snapshot of each, or insist with AllowOtherRedshifts=yes", l.Describe(box), z, first)
		}
	}
	return nil
}

func (s *simulator) checkResolution() error {
	snapshots, err := s.library.load(0)
	if err != nil {
		return err
	}
	return s.model.CheckResolution(snapshots)
}

// checkDensity tries a few simulations from all over the table, so that a hopeless run is refused at its start.
func (s *simulator) checkDensity() error {
	const mostTrials = 8
	trials := min(mostTrials, s.job.Simulations)
	for i := range trials {
		simulation := i * s.job.Simulations / trials
		o, err := s.observe(simulation)
		if err != nil || !o.Short {
			return err
		}
	}
	return s.tooFewGalaxies(trials, trials)
}

func (s *simulator) tooFewGalaxies(short, all int) error {
	return fmt.Errorf("%d of %d simulations have too few galaxies for the n(z) of %s: lower HOD_LogMmin or SampleLogMass, narrow "+
		"RedshiftRange, or insist with AllowFewGalaxies=yes", short, all, s.job.DensityFile)
}

// checkSize bounds the tables, which every rank holds.
func (s *simulator) checkSize() error {
	if numbers := s.job.Simulations * len(s.model.Plan.Entries); numbers > table.MostCells {
		return fmt.Errorf("%d simulations of %d summaries are over %d numbers, which infer cannot read: "+
			"lower Simulations, or take fewer bins", s.job.Simulations, len(s.model.Plan.Entries), table.MostCells)
	}
	return nil
}
