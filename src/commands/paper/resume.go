package paper

import (
	"slices"

	"galaxynet/src/formats/params"
	"galaxynet/src/machine/identity"
)

// keysDigest identifies the keys of the chain and of its large box, but for those that do not change the results.
func (c *chain) keysDigest() string {
	var text string
	for _, given := range []*params.Parameters{c.Parameters, c.large} {
		if given != nil {
			keys := *given
			keys.General, keys.PaperSteps = params.General{Seed: given.Seed}, ""
			keys.Accelerator, keys.Restart = params.Accelerator{}, params.Restart{}
			text += keys.Format("paper")
		}
	}
	return identity.SHA256([]byte(text))
}

// stoppedAt is the place of the first step that has a checkpoint, before which steps may be done. It is
// -1 if there is none, or if the haloes have changed since features read them for the other steps.
func (c *chain) stoppedAt(wanted []step) (int, error) {
	place := slices.IndexFunc(wanted, func(s step) bool { return c.Holds(s.command + ".checkpoint") })
	if place < 0 {
		return -1, nil
	}
	features, err := c.ReadRecord("features")
	if features != nil && features.ChainKeys == c.keys && c.FirstChanged(features.Read...) != "" {
		return -1, nil
	}
	return place, err
}

// isDone reports whether the folder has a step's results, from these keys and the present inputs.
// A summary without digests is taken to be so.
func (c *chain) isDone(s step) (bool, error) {
	record, err := c.ReadRecord(s.command)
	if record == nil {
		return false, err
	}
	return !record.HasDigests() || record.ChainKeys == c.keys && c.FirstChanged(record.Read...) == "", nil
}
