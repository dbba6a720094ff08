package lock

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const ownerName = ".owner"

// state is what can be told of the run that holds a lock.
type state int

const (
	unknown state = iota
	alive
	dead
)

// owner describes that run. It is all zero if its file cannot be read.
type owner struct {
	Command, Host string
	// Machine tells apart the boots and containers within which process IDs are unique. It is "" without /proc.
	Machine string
	Process int
	Started string // tells the process from a later one with its ID
	Inode   uint64 // of the staging folder, which tells it from a copy
	// Slurm runs a job again, with a higher count of restarts, only when its earlier tasks have ended.
	SlurmJob      string
	SlurmRestarts int
}

func (o owner) String() string {
	if o.Command == "" {
		return "another run"
	}
	return fmt.Sprintf("another run (galaxynet %s, process %d on %s)", o.Command, o.Process, o.Host)
}

// thisProcess leaves empty what the system does not tell.
func thisProcess() owner {
	o := owner{Process: os.Getpid()}
	o.Host, _ = os.Hostname()
	boot, err1 := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, err2 := os.Readlink("/proc/self/ns/pid")
	self, _ := os.Readlink("/proc/self")
	if err1 == nil && err2 == nil && self == strconv.Itoa(o.Process) {
		o.Machine = strings.Join([]string{o.Host, strings.TrimSpace(string(boot)), namespace}, " ")
	}
	o.Started, _ = processStatus(o.Process)
	if job := os.Getenv("SLURM_JOB_ID"); job != "" {
		o.SlurmJob = os.Getenv("SLURM_CLUSTER_NAME") + " " + job
		o.SlurmRestarts, _ = strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT"))
	}
	return o
}

// processStatus is the time at which a process started, or "" if that is hidden, and whether it has ended uncollected.
func processStatus(process int) (started string, zombie bool) {
	const stateField, startField = 0, 19 // after the program's name, in proc_pid_stat(5)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process))
	_, afterName, _ := strings.CutLast(string(status), ")")
	fields := strings.Fields(afterName)
	if len(fields) <= startField {
		return "", false
	}
	return fields[startField], fields[stateField] == "Z"
}

func inode(path string) uint64 {
	var status unix.Stat_t
	_ = unix.Stat(path, &status) // what is gone has inode 0
	return status.Ino
}

func writeOwner(staging, command string) error {
	o := thisProcess()
	o.Command = command
	o.Inode = inode(staging)
	text, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(staging, ownerName), text, 0o666)
}

func readOwner(staging string) (o owner) {
	text, err := os.ReadFile(filepath.Join(staging, ownerName))
	if err != nil || json.Unmarshal(text, &o) != nil {
		return owner{}
	}
	return o
}

// state asks Slurm's variables and this machine's table of processes.
func (o owner) state(staging string) state {
	self := thisProcess()
	if o.SlurmJob != "" && o.SlurmJob == self.SlurmJob && o.SlurmRestarts < self.SlurmRestarts {
		return dead
	}
	if o.Machine == "" || o.Machine != self.Machine {
		return unknown
	}
	if errors.Is(unix.Kill(o.Process, 0), unix.ESRCH) {
		return dead
	}
	started, zombie := processStatus(o.Process)
	switch {
	case started == "" || o.Inode != inode(staging): // a copy of a live run's lock has no heartbeat
		return unknown
	case zombie || started != o.Started:
		return dead
	}
	return alive
}
