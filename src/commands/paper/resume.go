package paper

import (
	"slices"

	"galaxynet/src/formats/params"
	"galaxynet/src/machine/identity"
)

// keysDigest identifies the keys of the chain and of its large box, but for those that do not change the results.
func (c *chain) keysDigest() string {
	var text string
	for _, given := range []*params.Parameters{c.job.Parameters, c.large} {
		if given != nil {
			keys := *given
			keys.General = params.General{Seed: given.Seed}
			keys.PaperSteps = ""
			keys.Accelerator = params.Accelerator{}
			keys.Restart = params.Restart{}
			text += keys.Format("paper")
		}
	}
	return identity.SHA256([]byte(text))
}

// stoppedAt is the place of the first step that has a checkpoint, before which steps may be done. It is
// -1 if there is none, or if the haloes have changed since features read them for the other steps.
func (c *chain) stoppedAt(wanted []step) (int, error) {
	place := slices.IndexFunc(wanted, func(s step) bool { return c.job.Holds(s.command + ".checkpoint") })
	if place < 0 {
		return -1, nil
	}
	features, err := c.job.ReadRecord("features")
	if features != nil && features.ChainKeys == c.digest && c.job.FirstChanged(features.Read...) != "" {
		return -1, nil
	}
	return place, err
}

// isDone reports whether the folder has a step's results, from these keys and the present inputs.
// A summary without digests is taken to be so.
func (c *chain) isDone(s step) (bool, error) {
	record, err := c.job.ReadRecord(s.command)
	if record == nil {
		return false, err
	}
	return !record.HasDigests() || record.ChainKeys == c.digest && c.job.FirstChanged(record.Read...) == "", nil
}
