package suite

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"

	"galaxynet/src/formats/textfile"
)

// Measurement says how a table of summaries was measured, which the names of its columns tell only in part.
// It joins simulate.json and summarise.json.
type Measurement struct {
	Table string `json:"table"` // the Digest of the table that it describes
	// Keys holds those that bear on the summaries, with a Digest in place of a file's name.
	Keys map[string]string `json:"keys"`
	// Redshifts are the least and greatest of periodic boxes, where their files state them.
	Redshifts []float64 `json:"redshifts,omitempty"`
}

// RedshiftTolerance is how far snapshots may differ and count as one time. Power changes by about as much.
const RedshiftTolerance = 0.02

// Digest identifies a text by its content.
func Digest(text io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, text)
	return fmt.Sprintf("sha256:%.8x", hash.Sum(nil)), err
}

// FileDigest is the Digest of a file, whether or not that is gzipped.
func FileDigest(path string) (string, error) {
	text, err := textfile.Open(path)
	if err != nil {
		return "", err
	}
	defer text.Close()
	return Digest(text)
}

// Differences lists what an observation and the simulations both record, but not alike.
func (m *Measurement) Differences(observed *Measurement) (differences []string) {
	for _, key := range slices.Sorted(maps.Keys(m.Keys)) {
		if value, recorded := observed.Keys[key]; recorded && value != m.Keys[key] {
			difference := fmt.Sprintf("%s (%.60s against %.60s)", key, cmp.Or(value, "none"), cmp.Or(m.Keys[key], "none"))
			differences = append(differences, difference)
		}
	}
	if m.Redshifts != nil && observed.Redshifts != nil {
		z := observed.Redshifts[0]
		if z < slices.Min(m.Redshifts)-RedshiftTolerance || z > slices.Max(m.Redshifts)+RedshiftTolerance {
			differences = append(differences, fmt.Sprintf("the redshift (%g against %g)", z, slices.Compact(slices.Clone(m.Redshifts))))
		}
	}
	return differences
}
