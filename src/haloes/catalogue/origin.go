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
		if err := hdf5.Amend(path, dataset, hdf5.Attribute{Name: a.name, Text: *a.digest, FixedLength: true}); err != nil {
			return err
		}
	}
	return nil
}

// ReadOrigin is the origin that a file of any format states.
func ReadOrigin(path string) (origin Origin) {
	data, err := hdf5.Open(path, dataset)
	if err != nil {
		return origin // other formats state none
	}
	defer data.Close()
	for _, a := range origin.attributes() {
		*a.digest, _, _ = data.TextAttribute(a.name) // one that cannot be read is not stated
	}
	return origin
}
