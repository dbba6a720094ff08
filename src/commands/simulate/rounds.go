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
	"galaxynet/src/surveys/forward"
)

const (
	mostInBatch  = 1024 // simulations that are handed to the threads at once
	longestRound = 30 * time.Second
)

// state is the finished simulations, in any order. It is what a checkpoint holds.
type state struct {
	Outcomes []forward.Outcome
	Values   []float64 // a row of summaries for each
}

func (s *simulator) settings() checkpoint.Settings {
	all := s.job.Used("Simulate", "Occupation", "Sample", "Selection", "Summary", "Prior", "Input", "Simulation")
	// These change nothing that a checkpoint holds.
	maps.DeleteFunc(all, func(key, _ string) bool { return key == "SavedCatalogues" || strings.HasPrefix(key, "Allow") })
	if s.library.fromTable {
		all["the values in BoxTable"] = fmt.Sprint(s.library.Values)
	}
	paths := append(slices.Concat(s.library.paths...), s.job.ModelFile)
	if s.model.Cone != nil {
		paths = append(paths, s.model.Cone.Files...)
	}
	s.job.DescribeFiles(all, paths...)
	return all
}

// runAll works in rounds, between which the ranks pool their rows and may stop.
func (s *simulator) runAll(results *Results) (*state, error) {
	run, err := job.Resume[state](s.job, s.settings)
	if err != nil {
		return nil, err
	}
	defer s.job.Time("simulate")()
	done := run.State
	finished := make([]bool, s.job.Simulations)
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
	first, end := s.job.World.Share(int64(len(left)))
	left = left[first:end]
	progress := s.job.Progress("simulation", results.ResumedFrom, s.job.Simulations)
	started := time.Now()
	defer progress.Close()
	for len(done.Outcomes) < s.job.Simulations {
		var mine state
		left, err = s.round(left, time.Now().Add(s.roundLength(time.Since(started))), &mine)
		if err = s.job.World.Agree(err); err != nil {
			return nil, err
		}
		done.Outcomes = s.job.World.Gather(done.Outcomes, mine.Outcomes)
		done.Values = s.job.World.Gather(done.Values, mine.Values)
		progress.Done(len(done.Outcomes), fmt.Sprint(done.Outcomes[len(done.Outcomes)-1].Galaxies, " galaxies"))
		if len(done.Outcomes) < s.job.Simulations {
			if err := run.Reached(); err != nil {
				return nil, err
			}
		}
	}
	return done, nil
}

// roundLength grows with the run, so that waiting for the slowest rank costs little and a short run still shows progress.
func (s *simulator) roundLength(elapsed time.Duration) time.Duration {
	const shareOfRun = 8
	interval := time.Duration(min(s.job.CheckpointInterval, longestRound.Seconds()) * float64(time.Second))
	return min(elapsed/shareOfRun+time.Second, interval)
}

// round runs the first of some simulations, and more until a deadline. It returns the rest.
func (s *simulator) round(left []int, deadline time.Time, done *state) ([]int, error) {
	for len(left) > 0 && (done.Outcomes == nil || time.Now().Before(deadline)) {
		box := s.model.Box(left[0])
		snapshots, err := s.library.load(box)
		if err != nil {
			return nil, err
		}
		inBox, _ := slices.BinarySearchFunc(left, box+1, func(simulation, box int) int { return s.model.Box(simulation) - box })
		batch := left[:min(inBox, mostInBatch)]
		outcomes := make([]forward.Outcome, len(batch))
		rows := make([][]float64, len(batch))
		failures := make([]error, len(batch))
		// A thread takes a whole simulation, unless there is only one to share.
		outer := s.job.Pool
		inner := threads.NewPool(1)
		if len(batch) == 1 {
			outer, inner = inner, outer
		}
		outer.Run(len(batch), func(_, i int) {
			if i < outer.Size() || time.Now().Before(deadline) {
				outcomes[i], rows[i], failures[i] = s.model.Simulate(inner, snapshots, batch[i])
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
				done.Outcomes = append(done.Outcomes, outcomes[i])
				done.Values = append(done.Values, row...)
			}
		}
		left = left[len(batch)-len(skipped):]
		copy(left, skipped)
	}
	return left, nil
}
