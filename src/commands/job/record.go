package job

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"galaxynet/src/machine/identity"
)

// Record is the part of COMMAND.json that says, by content, what a run read and wrote.
type Record struct {
	// Model is the SHA-256 of the file of the model that the results are of, if they are of one.
	Model string `json:"model_sha256,omitempty"`
	// ChainKeys is a digest of the keys of the chain of which the run was a step.
	ChainKeys string `json:"chain_keys,omitempty"`
	// Read and Written are nil in a summary without digests. Catalogues state their own origin, and are not in Written.
	Read    []Input           `json:"read"`
	Written map[string]string `json:"written"`
}

// Input is a file that a run read.
type Input struct {
	identity.File
	// Result is its name if it lay in the run's own folder, where it is found also after that has been copied or moved.
	Result  string `json:"result,omitempty"`
	IsModel bool   `json:"is_model,omitempty"`
}

// HasDigests reports whether there is a record, and it lists its files.
func (r *Record) HasDigests() bool { return r != nil && r.Written != nil }

// Wrote reports whether the run wrote a file with this name and content. There may be no record.
func (r *Record) Wrote(name, digest string) bool {
	return r != nil && digest != "" && r.Written[name] == digest
}

// HasRead reports whether the run read a file with this content. There may be no record.
func (r *Record) HasRead(digest string) bool {
	return r != nil && slices.ContainsFunc(r.Read, func(input Input) bool { return input.Digest == digest })
}

// record describes this run, once its inputs are identified and its results staged. Rank 0 calls it.
func (j *Job) record() Record {
	r := Record{Model: j.origin.model, ChainKeys: j.origin.chainKeys, Written: map[string]string{}}
	r.Read = append([]Input{}, j.origin.inputs...)
	for _, file := range j.folder.staged {
		if !file.streamed {
			r.Written[file.name] = j.digestAlone(j.stagingPath(file.name))
		}
	}
	return r
}

// ReadRecord is that of a command's last run in the folder, or nil if there was none. Every rank calls it.
func (j *Job) ReadRecord(command string) (*Record, error) { return j.ReadSummary[Record](command) }

// ReadSummary is the members of COMMAND.json that a type has, or nil if the command has not run. Every rank calls it.
func (j *Job) ReadSummary[Members any](command string) (*Members, error) {
	if !j.Holds(command + ".json") {
		return nil, nil
	}
	path := j.Path(command + ".json")
	text, err := j.readShared(path)
	if err != nil {
		return nil, err
	}
	members := new(Members)
	if err := json.Unmarshal(text, members); err != nil {
		return nil, fmt.Errorf("%s is damaged, so run `galaxynet %s` again: %w", path, command, err)
	}
	return members, nil
}

// readRecords gives the folder's sound records by command, but for the numbered ones. It makes no collective call.
func (j *Job) readRecords() map[string]*Record {
	records := map[string]*Record{}
	for _, name := range j.Matching("*.param") {
		command := strings.TrimSuffix(name, ".param")
		if strings.Contains(command, ".") {
			continue
		}
		record := new(Record)
		if text, err := os.ReadFile(j.Path(command + ".json")); err == nil && json.Unmarshal(text, record) == nil {
			records[command] = record
		}
	}
	return records
}

// Locate is where an input of one of the folder's runs lies at present.
func (j *Job) Locate(input Input) string {
	if input.Result != "" {
		return j.Path(input.Result)
	}
	return input.Path
}

// FirstChanged is the path of the first of some inputs whose content has changed, or "". One that is gone
// does not count, because the results are still of the only such file known. Every rank calls it.
func (j *Job) FirstChanged(inputs ...Input) string {
	var paths []string
	for _, input := range inputs {
		paths = append(paths, j.Locate(input))
	}
	for i, file := range j.Identify(paths...) {
		if file.Digest != "" && inputs[i].Digest != "" && file.Digest != inputs[i].Digest {
			return file.Path
		}
	}
	return ""
}
