package mpi

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Start returns all ranks. A process that no launcher started is one rank, and saves the
// third of a second that MPI takes to find that out.
func Start() (Comm, error) {
	launched := false
	tasks := 1
	evidence := ""
	for _, name := range []string{"PMIX_RANK", "PMI_RANK", "PMI_FD", "PMI_PORT", "PALS_RANKID", "ALPS_APP_PE"} {
		launched = launched || os.Getenv(name) != ""
	}
	// Slurm's count is last, because mpirun may itself be running inside a job step.
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"} {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
			launched = launched || n > 1
			tasks = n
			evidence = fmt.Sprintf("%s=%d", name, n)
			break
		}
	}
	if !launched || tasks == 1 && inSlurmsOwnTask() {
		return Self, nil
	}
	if err := tuneOpenMPI(); err != nil {
		return Self, err
	}
	world := initialise()
	if world.Size == 1 && tasks > 1 {
		return world, fmt.Errorf("%s, but MPI sees one rank, so every task would do the whole job and write the same files: "+
			"start it with `srun --mpi=pmix` (or pmi2; see `srun --mpi=list`), or with the mpirun of the MPI that it was built with",
			evidence)
	}
	return world, nil
}

// inSlurmsOwnTask reports whether srun started this process or its shell as the only task, and no launcher
// came between. Such a task can start MPI only once, and not at all if `srun --mpi` does not suit the library.
func inSlurmsOwnTask() bool {
	namespace := os.Getenv("PMIX_NAMESPACE")
	return os.Getenv("SLURM_STEP_NUM_TASKS") == "1" && (namespace == "" || strings.HasPrefix(namespace, "slurm.")) &&
		os.Getenv("PMI_PORT")+os.Getenv("PALS_RANKID")+os.Getenv("ALPS_APP_PE") == ""
}

// tuneOpenMPI sets what the user has not, for a job on one machine: there is no network to search
// for, which takes most of the start-up, and a gradient can go in one piece.
func tuneOpenMPI() (err error) {
	if size := os.Getenv("OMPI_COMM_WORLD_SIZE"); size == "" || size != os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE") {
		return nil
	}
	for name, value := range map[string]string{"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl_vader_eager_limit": "32768"} {
		if os.Getenv(name) == "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

// Agree returns, on every rank, the error of the lowest rank that has one. Whatever can fail
// on only some ranks passes through here before the next collective call, so that none hangs.
func (c Comm) Agree(err error) error {
	if c.Size == 1 {
		return err
	}
	first := []int64{int64(c.Size)}
	var message []byte
	if err != nil {
		first[0] = int64(c.Rank)
	}
	c.Min(first)
	if first[0] == int64(c.Size) {
		return nil
	}
	if first[0] == int64(c.Rank) {
		message = []byte(err.Error())
	}
	return errors.New(string(c.Gather(nil, message)))
}

// OnRoot runs work on rank 0 alone, and returns its error on every rank.
func (c Comm) OnRoot(work func() error) error {
	var err error
	if c.Rank == 0 {
		err = work()
	}
	return c.Agree(err)
}

// Shares is this rank's part of each of several lists, when they are laid end to end.
func (c Comm) Shares(lengths []int64) (parts [][2]int64) {
	var total int64
	for _, length := range lengths {
		total += length
	}
	from, to := c.Share(total)
	for _, length := range lengths {
		parts = append(parts, [2]int64{min(max(from, 0), length), min(max(to, 0), length)})
		from, to = from-length, to-length
	}
	return parts
}

// Share is this rank's part of n items.
func (c Comm) Share(n int64) (from, to int64) {
	return n * int64(c.Rank) / int64(c.Size), n * int64(c.Rank+1) / int64(c.Size)
}
