// Package inference finds posteriors without a likelihood, from tables of simulated parameters and summaries.
//
// [Read] checks the tables against each other and the priors, and standardises the summaries. [Inputs.Train] compresses
// them, trains an estimator of the ratio of posterior to prior, and tests its calibration on simulations that were held
// out. [Estimator.Sample] draws the posterior of an observation, and [Estimator.Judge] says whether to trust it.
package inference

import (
	"galaxynet/src/formats/params"
	"galaxynet/src/machine/mpi"
	"galaxynet/src/machine/threads"
	"galaxynet/src/surveys/suite"
)

// Setup is what an inference takes. Its results follow from the keys and the seed, on any ranks and threads.
type Setup struct {
	params.Inference // which must name the tables of parameters, summaries and observations
	params.Prior
	Seed int64
	// MeasurementOf says how a table of summaries was measured, or gives nil if that is unknown. It may itself be nil.
	MeasurementOf func(path string) *suite.Measurement

	World mpi.Comm
	Pool  *threads.Pool
	Monitor
}

// Monitor is told how an inference goes.
type Monitor interface {
	Printf(format string, values ...any)
	// Time starts the clock of a stage, and returns the function that stops it.
	Time(stage string) (stop func())
	// Count starts a loop of known length.
	Count(unit string, steps int) (done func(step int, status string), stop func())
}

// Silent is the Monitor that reports nothing.
type Silent struct{}

// Printf drops the message.
func (Silent) Printf(string, ...any) {}

// Time keeps no time.
func (Silent) Time(string) func() { return func() {} }

// Count shows no progress.
func (Silent) Count(string, int) (func(int, string), func()) { return func(int, string) {}, func() {} }
