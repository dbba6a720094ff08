// Package report turns whatever a folder of results holds into one page, beside the paper's results.
package report

import (
	"bytes"
	_ "embed" // for the page
	"encoding/base64"
	"fmt"
	"html/template"
	"image/png"
	"os"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/job/plots"
	"galaxynet/src/formats/figure"
	"galaxynet/src/galaxies/network"
	"galaxynet/src/machine/mpi"
)

const pageName = "report.html"

// ownFigures are the stems of all that the report itself may draw.
var ownFigures = []string{
	"overview", "fig03-architecture", "fig04-histories", "fig05-architectures", "fig09-search", "fig10-smf", "fig11-fq",
	"fig12-wp", "fig13-ssfr", "fig14-csfrd", "fig19-bao", "fig20-bias", "fig21-active-and-passive",
}

//go:embed page.html
var pageText string

// Results joins the summary.
type Results struct {
	Verdict string   `json:"verdict"`
	Figures []string `json:"figures"`
	// Absent lists the paper's figures and tables that have no counterpart, with what would make one.
	Absent []string `json:"absent"`
	// LeftOut lists the commands whose results are of another model, or of inputs that have since changed.
	LeftOut []string `json:"left_out"`
}

// report is the page in the making.
type report struct {
	job *job.Job
	// Name is the folder's.
	Name string
	Results
	generation
	Warnings []string
	Sections []*section
	Runs     []run

	model     *network.Model // or nil
	synthetic map[string]bool
	drawings  []figure.Named
	inputs    []string
	err       error
}

type section struct {
	Title string
	Items []*item
}

// item is a paragraph, or a figure or table with its caption.
type item struct {
	Heading, Text string
	Grade         string // of an answer: good, fair or poor
	Stem          string
	Picture       template.URL
	Width         int // of the picture, in the page's pixels
	Table         *pageTable
}

type pageTable struct {
	Header []string
	Rows   [][]string
	Notes  []string
}

func (t *pageTable) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Run is the command report.
func Run(j *job.Job) (*Results, error) {
	r, world := &report{job: j, Name: j.ModelName, synthetic: map[string]bool{}}, j.World
	defer func() { j.World = world }()
	j.World = mpi.Self // there is too little work to share
	return &r.Results, world.OnRoot(r.write)
}

func (r *report) write() error {
	r.chooseGeneration()
	r.readRuns()
	cells := r.readCells()
	if r.err == nil && r.Runs == nil && r.LeftOut == nil && r.model == nil && cells == nil {
		return fmt.Errorf("there are no results in %s: run `galaxynet fit` or `galaxynet paper` first, or give their ModelName and "+
			"OutputDir", r.job.Path(""))
	}
	r.answers(cells)
	r.features()
	r.learning()
	r.fit(cells)
	r.relations()
	r.clustering()
	r.inference()
	r.Sections = slices.DeleteFunc(r.Sections, func(s *section) bool { return s.Items == nil })
	if r.err != nil {
		return r.err
	}

	r.job.NoteInputs(r.inputs...)
	r.job.Supersede(figure.Files(ownFigures...)...)
	names := []string{pageName}
	for _, drawing := range r.drawings {
		names = append(names, figure.Files(drawing.Stem)...)
	}
	if err := r.job.Prepare(names...); err != nil {
		return err
	}
	if r.drawings != nil {
		r.job.Printf("Drawing %d figures", len(r.drawings))
	}
	pictures, err := plots.Write(r.job, r.drawings...)
	if err != nil {
		return err
	}
	if len(r.synthetic) > 0 {
		r.job.MarkSynthetic()
	}
	if err := r.job.Write(pageName, func() ([]byte, error) { return r.page(pictures) }); err != nil {
		return err
	}
	for _, line := range slices.Concat(r.Warnings, []string{r.Verdict, "The report is " + r.job.Path(pageName)}) {
		r.job.Printf("%s", line)
	}
	return nil
}

// page embeds the new pictures, and those that other commands drew.
func (r *report) page(pictures map[string][]byte) (_ []byte, err error) {
	for _, s := range r.Sections {
		for _, it := range s.Items {
			if it.Stem == "" {
				continue
			}
			picture, drawn := pictures[it.Stem]
			if !drawn {
				if picture, err = os.ReadFile(r.job.Path(it.Stem + ".png")); err != nil {
					return nil, err
				}
			}
			size, err := png.DecodeConfig(bytes.NewReader(picture))
			if err != nil {
				return nil, fmt.Errorf("%s.png: %w", r.job.Path(it.Stem), err)
			}
			it.Picture = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(picture))
			it.Width = size.Width * 6 / 10 // from 200 dots per inch to a screen's 120
			r.Figures = append(r.Figures, it.Stem)
		}
	}
	var page bytes.Buffer
	err = template.Must(template.New(pageName).Parse(pageText)).Execute(&page, r)
	return page.Bytes(), err
}

func (r *report) begin(title string) { r.Sections = append(r.Sections, &section{Title: title}) }

func (r *report) add(it item) {
	s := r.Sections[len(r.Sections)-1]
	s.Items = append(s.Items, &it)
}

// draw adds a new figure of a command's results.
func (r *report) draw(command, stem, heading, caption string, f figure.Figure) {
	f.Synthetic = f.Synthetic || r.synthetic[command]
	r.drawings = append(r.drawings, figure.Named{Stem: stem, Figure: f})
	r.add(item{Heading: heading, Text: caption, Stem: stem})
}

// show adds a figure that a command drew, if its last run did.
func (r *report) show(command string, drew bool, stem, heading, caption string) {
	if drew && r.job.Holds(stem+".png") {
		r.add(item{Heading: heading, Text: caption, Stem: stem})
	} else {
		r.lacks(heading, command)
	}
}

func (r *report) lacks(heading, command string) {
	r.Absent = append(r.Absent, fmt.Sprintf("%s: run galaxynet %s", heading, command))
}
