package figure

import (
	"galaxynet/src/commands/job"
)

// Write stages the three files of each figure, and returns the PNGs by stem on rank 0.
func Write(j *job.Job, figures ...Named) (pictures map[string][]byte, err error) {
	defer j.Time("figures")()
	pictures = map[string][]byte{}
	for _, f := range figures {
		f.Synthetic = f.Synthetic || j.Synthetic()
		for _, format := range Formats {
			if err := j.Write(f.Stem+format.Extension, func() ([]byte, error) {
				content, err := format.Render(f.Figure)
				if format.Extension == PNGExtension {
					pictures[f.Stem] = content
				}
				return content, err
			}); err != nil {
				return nil, err
			}
		}
	}
	return pictures, nil
}
