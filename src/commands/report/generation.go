package report

import (
	"cmp"
	"fmt"
	"slices"

	"galaxynet/src/commands/job"
	"galaxynet/src/commands/train"
	"galaxynet/src/galaxies/network"
)

// shown are the commands whose results the page has.
var shown = []string{"importance", "search", "train", "fit", "loss", "relations", "populate", "cluster", "infer"}

// upstream are the commands whose results in the folder another may read, where those must be current too.
var upstream = map[string][]string{"cluster": {"populate"}, "infer": {"simulate", "summarise"}}

// generation is the results that belong together: those of one model, and of the inputs as they are at present.
type generation struct {
	modelDigest string                 // "" if no result has a model
	origins     map[string]*job.Record // by command
	leftOut     map[string]string      // why, by command
}

// chooseGeneration reads the model, and leaves out the runs that do not belong with it.
func (r *report) chooseGeneration() {
	r.origins, r.leftOut = map[string]*job.Record{}, map[string]string{}
	for _, command := range slices.Concat(shown, upstream["infer"]) {
		record, err := r.job.ReadRecord(command)
		r.fail(err)
		r.origins[command] = record
	}
	r.chooseModel()
	for _, command := range shown {
		if r.origins[command] == nil {
			continue
		}
		reason := cmp.Or(r.otherModel(command), r.changedFiles(command))
		r.leftOut[command] = reason
		if reason != "" && (command != "train" || !r.fitTrained()) {
			warning := fmt.Sprintf("The results of %s are left out, because %s: run galaxynet %[1]s again.", command, reason)
			r.Warnings = append(r.Warnings, warning)
			r.LeftOut = append(r.LeftOut, command)
		}
	}
	r.job.NoteModel(r.modelDigest)
}

// chooseModel takes ModelFile, the fitted model, the one that other commands were given, or else the supervised one.
func (r *report) chooseModel() {
	if r.job.ModelFile != "" && !r.job.Typed("ModelFile") && r.origins["fit"].HasRead(r.job.Identify(r.job.ModelFile)[0].Digest) {
		r.job.ModelFile = "" // the parameter file is that of the fit, which started there
	}
	r.job.SkipStartingModel()
	if r.job.ModelFile == "" && r.job.Holds(network.FittedName) {
		r.job.ModelFile = r.job.Path(network.FittedName)
	}
	if r.job.ModelFile == "" {
		for _, command := range []string{"populate", "relations", "cluster", "loss"} {
			if record := r.origins[command]; record != nil && !r.modelReplaced(record) {
				r.modelDigest = cmp.Or(r.modelDigest, record.Model)
			}
		}
		supervised := job.ModelDigest(r.job.Path(train.ModelName))
		if supervised == "" || r.modelDigest != "" && r.modelDigest != supervised {
			return
		}
		r.job.ModelFile = r.job.Path(train.ModelName)
	}
	var err error
	if r.model, err = r.job.ReadModel(); err != nil {
		r.fail(err)
		return
	}
	r.modelDigest = job.ModelDigest(r.job.ModelFile)
}

// fitTrained reports whether the folder's supervised network is the one that fit trained, which takes the place of train's.
func (r *report) fitTrained() bool {
	return r.origins["fit"].Wrote(train.ModelName, r.job.Identify(r.job.Path(train.ModelName))[0].Digest)
}

func (r *report) modelReplaced(record *job.Record) bool {
	return slices.ContainsFunc(record.Read, func(input job.Input) bool { return input.IsModel && r.job.FirstChanged(input) != "" })
}

// otherModel says why a run is not of the page's model, or is "".
func (r *report) otherModel(command string) string {
	record, fit := r.origins[command], r.origins["fit"]
	switch {
	case r.modelDigest == "" || slices.Contains([]string{"importance", "search", "infer"}, command):
		return ""
	case command == "train":
		descends, err := r.job.Descends(r.modelDigest, train.ModelName)
		r.fail(err)
		if descends {
			return ""
		}
		return "the model was not fitted from that network"
	case command == "loss" && (record.Model == "" || fit != nil && r.leftOut["fit"] == ""):
		return "" // the labels, or any model beside the fit, are named as what they are
	case !record.HasDigests() && record.Model == "":
		if r.mayPrecedeModel(command) {
			return "they do not say which model they are of"
		}
		return ""
	case record.Model != r.modelDigest:
		return "they are not of the model " + cmp.Or(r.job.ModelFile, "of the other results")
	}
	return ""
}

// mayPrecedeModel judges a summary without digests. Its file's time counts only if the folder has kept an earlier model.
func (r *report) mayPrecedeModel(command string) bool {
	if command == "fit" {
		return r.job.Holds(network.FittedName) && r.modelDigest != job.ModelDigest(r.job.Path(network.FittedName))
	}
	source := "fit"
	if command == "cluster" {
		source = "populate"
	}
	refitted := r.job.Holds("model.1.json") && r.older(command+".json", source+".json")
	return refitted || r.origins[source].HasDigests() || r.leftOut[source] != ""
}

// changedFiles says which file of a run is not as the run knew it, or is "".
func (r *report) changedFiles(command string) string {
	record := r.origins[command]
	if path := r.changedInput(command); path != "" {
		return path + " has changed since"
	}
	for name, digest := range record.Written {
		present := r.job.Identify(r.job.Path(name))[0].Digest
		if present != "" && present != digest && (command == "train" || !r.origins["train"].Wrote(name, present)) {
			return "its files have been replaced since"
		}
	}
	return ""
}

func (r *report) changedInput(command string) string {
	inputs := r.origins[command].Read
	if command == "fit" { // whose result stands, whatever becomes of its start
		inputs = slices.DeleteFunc(slices.Clone(inputs), func(input job.Input) bool { return input.IsModel })
	}
	path := r.job.FirstChanged(inputs...)
	for _, source := range upstream[command] {
		if r.origins[source] != nil && r.readResultsOf(command, source) {
			path = cmp.Or(path, r.changedInput(source))
		}
	}
	return path
}

func (r *report) readResultsOf(command, source string) bool {
	return slices.ContainsFunc(r.origins[command].Read, func(input job.Input) bool {
		if source == "populate" { // which lists no digests of its catalogues
			return input.Result != "" && r.origins[command].Model == r.origins[source].Model
		}
		return r.origins[source].Wrote(input.Result, input.Digest)
	})
}

// isCurrent reports whether a file belongs to a run of a command that the page shows. Without digests it is taken to.
func (r *report) isCurrent(command, name string) bool {
	if r.leftOut[command] != "" {
		return false
	}
	record := r.origins[command]
	return !record.HasDigests() || name == command+".json" || record.Wrote(name, r.job.Identify(r.job.Path(name))[0].Digest)
}

// trainer is the command whose supervised network the model comes from, or "".
func (r *report) trainer() string {
	fitted := summary[struct{ Training *train.Results }](r, "fit")
	switch {
	case fitted != nil && fitted.Training != nil && (r.origins["fit"].HasDigests() || !r.older("fit.json", "train.json")):
		return "fit"
	case r.origins["train"] != nil && r.leftOut["train"] == "":
		return "train"
	}
	return ""
}
