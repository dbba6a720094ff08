package job

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A log gets a line at the first step, about so many more, and one after any long silence.
const (
	linesInLog     = 6
	longestSilence = 30 * time.Second
)

// Progress reports a loop of known length: as a bar on a terminal, and as plain lines in a log.
type Progress struct {
	job                *Job
	unit               string
	first, last, steps int
	started, lastLine  time.Time
	bar                *progressbar.ProgressBar
}

// Progress starts a report whose steps are called unit, of which some may be done already.
func (j *Job) Progress(unit string, done, steps int) *Progress {
	p := &Progress{job: j, unit: unit, first: done, last: done, steps: steps, started: time.Now(), lastLine: time.Now()}
	if j.World.Rank == 0 && onTerminal() {
		p.bar = progressbar.NewOptions(steps, progressbar.OptionShowCount(), progressbar.OptionSetWidth(20),
			progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond))
	}
	return p
}

// Done reports that a step has ended, with a few words on how things stand.
func (p *Progress) Done(step int, status string) {
	if p.bar != nil {
		p.bar.Describe(fmt.Sprintf("%s, %s", p.unit, status))
		_ = p.bar.Set(step) // a bar that cannot be drawn is no reason to stop
		return
	}
	stride := max(1, p.steps/linesInLog)
	last := p.last
	p.last = step
	if last == p.first || step/stride > last/stride || time.Since(p.lastLine) > longestSilence {
		left := time.Since(p.started) / time.Duration(max(1, step-p.first)) * time.Duration(p.steps-step)
		p.job.Printf("  %s %d/%d: %s, %v left", p.unit, step, p.steps, status, left.Round(100*time.Millisecond))
		p.lastLine = time.Now()
	}
}

// Close removes the bar.
func (p *Progress) Close() {
	if p.bar != nil {
		_ = p.bar.Finish() // as in Done
	}
}

// onTerminal reports whether a person sees the output as it comes. Open MPI gives each rank a
// terminal even when mpirun writes to a file, so there it is the parent's output that counts.
func onTerminal() bool {
	if os.Getenv("OMPI_COMM_WORLD_SIZE") == "" {
		return term.IsTerminal(int(os.Stdout.Fd()))
	}
	info, err := os.Stat(fmt.Sprintf("/proc/%d/fd/1", os.Getppid()))
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("SLURM_JOB_ID") == ""
}
