package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/checkpoint"
	"galaxynet/src/machine/threads"
)

// state is the finished simulations, in any order. It is what a checkpoint holds.
type state struct {
	Outcomes []outcome
	Values   []float64 // a row of summaries for each
}

func (s *simulator) settings() checkpoint.Settings {
	all := s.Changed("Simulate", "Occupation", "Sample", "Selection", "Summary", "Prior", "Input", "Simulation")
	// These change nothing that a checkpoint holds.
	maps.DeleteFunc(all, func(key, _ string) bool { return key == "SavedCatalogues" || strings.HasPrefix(key, "Allow") })
	if s.fromTable {
		all["the values in BoxTable"] = fmt.Sprint(s.Values)
	}
	paths := append(slices.Concat(s.paths...), s.ModelFile)
	if s.cone != nil {
		paths = append(paths, s.cone.Files...)
	}
	s.DescribeFiles(all, paths...)
	return all
}

// runAll works in rounds, between which the ranks pool their rows and may stop.
func (s *simulator) runAll(results *Results) (*state, error) {
	run, err := job.Resume[state](s.Job, s.settings)
	if err != nil {
		return nil, err
	}
	defer s.Time("simulate")()
	done, finished := run.State, make([]bool, s.Simulations)
	for _, o := range done.Outcomes {
		finished[o.Simulation] = true
	}
	var left []int
	for simulation := range finished {
		if !finished[simulation] {
			left = append(left, simulation)
		}
	}
	results.ResumedFrom = len(done.Outcomes)
	first, end := s.World.Share(int64(len(left)))
	left = left[first:end]
	progress, started := s.Progress("simulation", results.ResumedFrom, s.Simulations), time.Now()
	defer progress.Close()
	for len(done.Outcomes) < s.Simulations {
		// Rounds grow with the run, so that waiting for the slowest rank costs little and a short run still shows progress.
		length := min(time.Since(started)/8+time.Second, 30*time.Second, time.Duration(min(s.CheckpointInterval, 1e6)*float64(time.Second)))
		var mine state
		left, err = s.round(left, time.Now().Add(length), &mine)
		if err = s.World.Agree(err); err != nil {
			return nil, err
		}
		done.Outcomes, done.Values = s.World.Gather(done.Outcomes, mine.Outcomes), s.World.Gather(done.Values, mine.Values)
		if progress.Done(len(done.Outcomes), fmt.Sprint(done.Outcomes[len(done.Outcomes)-1].Galaxies, " galaxies")); len(done.Outcomes) < s.Simulations {
			if err := run.Reached(); err != nil {
				return nil, err
			}
		}
	}
	return done, nil
}

// round runs the first of some simulations, and more until a deadline. It returns the rest.
func (s *simulator) round(left []int, deadline time.Time, done *state) ([]int, error) {
	for len(left) > 0 && (done.Outcomes == nil || time.Now().Before(deadline)) {
		box := s.box(left[0])
		if err := s.hold(box); err != nil {
			return nil, err
		}
		inBox, _ := slices.BinarySearchFunc(left, box+1, func(simulation, box int) int { return s.box(simulation) - box })
		batch := left[:min(inBox, 1024)]
		outcomes, rows, failures := make([]outcome, len(batch)), make([][]float64, len(batch)), make([]error, len(batch))
		// A thread takes a whole simulation, unless there is only one to share.
		outer, inner := s.Pool, threads.NewPool(1)
		if len(batch) == 1 {
			outer, inner = inner, outer
		}
		outer.Run(len(batch), func(_, i int) {
			if i < outer.Size() || time.Now().Before(deadline) {
				outcomes[i], rows[i], failures[i] = s.runOne(inner, batch[i])
			}
		})
		if err := cmp.Or(failures...); err != nil {
			return nil, err
		}
		var skipped []int
		for i, row := range rows {
			if row == nil {
				skipped = append(skipped, batch[i])
			} else {
				done.Outcomes, done.Values = append(done.Outcomes, outcomes[i]), append(done.Values, row...)
			}
		}
		left = left[len(batch)-len(skipped):]
		copy(left, skipped)
	}
	return left, nil
}
