// Package plots writes a job's figures to its folder of results.
package plots

import (
	"galaxynet/src/commands/job"
	"galaxynet/src/formats/figure"
)

// file is one figure in one format.
type file struct {
	figure  figure.Named
	format  figure.Format
	content []byte
	err     error
}

// Write stages each figure in every format, marked as synthetic if the job is. It returns the PNGs by stem on
// rank 0, whose threads draw them. Every rank calls it with the same stems.
func Write(j *job.Job, figures ...figure.Named) (pictures map[string][]byte, err error) {
	defer j.Time("figures")()
	var files []*file
	for _, named := range figures {
		named.Synthetic = named.Synthetic || j.Synthetic()
		for _, format := range figure.Formats {
			files = append(files, &file{figure: named, format: format})
		}
	}
	if j.World.Rank == 0 {
		j.Pool.Run(len(files), func(_, i int) {
			f := files[i]
			f.content, f.err = f.format.Render(f.figure.Figure)
		})
	}
	pictures = map[string][]byte{}
	for _, f := range files {
		if err := j.Write(f.figure.Stem+f.format.Extension, func() ([]byte, error) { return f.content, f.err }); err != nil {
			return nil, err
		}
		if f.format.Extension == figure.PNGExtension {
			pictures[f.figure.Stem] = f.content
		}
	}
	return pictures, nil
}
