package catalogue

import "galaxynet/src/formats/hdf5"

// Origin is what a catalogue was made from, as digests of content. What does not apply, or is not stated, is "".
type Origin struct {
	Model  string // that gave the galaxies
	Inputs string // the files that the haloes were read from
	Haloes string // the simulation's own files, which differ from Inputs if those are our catalogues
}

type originAttribute struct {
	name   string
	digest *string
}

func (o *Origin) attributes() []originAttribute {
	return []originAttribute{{"Model SHA-256", &o.Model}, {"Inputs Digest", &o.Inputs}, {"Haloes Digest", &o.Haloes}}
}

// SetOrigin adds the origin to a file that Write made.
func SetOrigin(path string, origin Origin) error {
	for _, a := range origin.attributes() {
		if *a.digest == "" {
			continue
		}
		if err := hdf5.AddText(path, dataset, a.name, *a.digest); err != nil {
			return err
		}
	}
	return nil
}

// ReadOrigin is the origin that a file of any format states.
func ReadOrigin(path string) (origin Origin) {
	for _, a := range origin.attributes() {
		*a.digest = hdf5.Text(path, dataset, a.name)
	}
	return origin
}
