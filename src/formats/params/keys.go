// Package params declares every parameter key, and reads them from EMERGE's kind of parameter
// file and from the command line.
package params

// Parameters holds every key. A field's name is its key, and its tags are the only declaration
// of its default, unit, allowed values and help. An `in` tag lists words or gives an interval.
// A number without a default is NaN until it is given. A group's `for` tag names its commands.
type Parameters struct {
	General       `for:"all"`
	Accelerator   `for:"train fit loss populate cluster pairs search"`
	Restart       `for:"train fit cluster search simulate"`
	Simulation    `for:"mock features train fit loss populate cluster pairs importance search relations paper simulate summarise"`
	Input         `for:"features train fit loss populate cluster importance search relations paper simulate"`
	Fitted        `for:"train fit loss importance search relations paper"`
	Written       `for:"mock features populate cluster paper"`
	Model         `for:"fit loss populate cluster relations report simulate"`
	Observations  `for:"fit loss paper"`
	Scatter       `for:"mock features fit loss populate cluster"`
	Loss          `for:"mock fit loss"`
	Training      `for:"train fit search"`
	Optimisation  `for:"fit"`
	Populate      `for:"populate"`
	Cluster       `for:"cluster"`
	Points        `for:"pairs"`
	Binning       `for:"cluster pairs"`
	Spectrum      `for:"mock cluster"`
	Mock          `for:"mock"`
	Emerge        `for:"mock features train fit loss populate importance search relations"`
	Forest        `for:"importance"`
	Relations     `for:"relations"`
	Paper         `for:"paper"`
	Architectures `for:"search"`
	Inference     `for:"infer"`
	Prior         `for:"infer simulate mock"`
	Suite         `for:"mock"`
	Simulate      `for:"simulate"`
	Occupation    `for:"simulate"`
	Sample        `for:"simulate summarise"`
	Summarise     `for:"summarise"`
	Selection     `for:"simulate summarise"`
	Summary       `for:"simulate summarise"`

	// File is the parameter file that was read, if any, and Ignored lists its keys that only EMERGE uses.
	File    string
	Ignored []string

	given     map[string]string // where each key was last given: a file and line, or the command line
	givenText map[string]string // the value that it then had
	sides     [3]float64        // of the box, if BoxSize lists three that differ
}

// Gave reports whether the user gave a key, in the parameter file or on the command line.
func (p *Parameters) Gave(key string) bool { return p.given[key] != "" }

// Typed reports whether a key was given on the command line, and so meant for this very run.
func (p *Parameters) Typed(key string) bool { return p.given[key] == commandLine }

// General says where and how a command runs.
type General struct {
	OutputDir string `default:"output" help:"Results go to OutputDir/ModelName/"`
	ModelName string `default:"galaxynet" help:"Name of the folder of results, which commands share"`
	Seed      int64  `default:"1" help:"Seed of every random draw"`
	Threads   int    `default:"0" in:"[0,1024]" help:"Threads per rank; 0 takes the cores that the rank has"`
	Kernel    string `default:"auto" in:"auto avx512 avx2 go" help:"Instruction set; auto takes the fastest"`
}

// Accelerator chooses where the heavy work runs.
type Accelerator struct {
	Device string `default:"auto" in:"auto cpu cuda" help:"auto takes a GPU if every rank finds one"`
}

// Restart sets when work that can be resumed is saved and stopped.
type Restart struct {
	TimeLimit          float64 `unit:"s" in:"[0,inf)" help:"Save and stop before this much time has passed"`
	CheckpointInterval float64 `default:"60" unit:"s" in:"[0,inf)" help:"Time between checkpoints"`
}

// Paper sets the chain of commands. Each of them takes its own keys from the same file.
type Paper struct {
	PaperSteps string `default:"importance,search,loss,fit,relations,populate,cluster,report" help:"Which of these commands to run; they keep this order"`
	LargeBox   string `help:"Parameter file of a larger box, to populate and cluster in place of the fitted one"`
}
