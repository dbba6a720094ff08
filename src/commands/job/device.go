package job

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"galaxynet/kernels"
	"galaxynet/src/formats/params"
	"galaxynet/src/machine/device"
)

// ProbeCommand makes the CUDA program fail unless it finds a GPU.
const ProbeCommand = "has-gpu"

// mostRanksNamed keeps the list of GPUs short enough to read.
const mostRanksNamed = 8

// withoutGPU is why this rank did not hand over.
var withoutGPU error

// HandOver replaces this process with the CUDA program beside it, if Device allows and that program
// finds a GPU. It is a second program because the library that drives the GPU ends any process that
// has none. MPI must not have started.
func HandOver(command Command, arguments []string) {
	if device.HasGPU || !command.Chains && !params.Has(command.Name, "Device") {
		return
	}
	if keys, mistakes := params.Parse(arguments); mistakes != nil || keys.Device == "cpu" {
		return
	}
	self, err := os.Executable()
	twin := filepath.Join(filepath.Dir(self), "galaxynet-cuda")
	_, missing := os.Stat(twin)
	if err != nil || missing != nil {
		withoutGPU = fmt.Errorf("there is no %s, which `make build-cuda` makes", twin)
		return
	}
	if output, err := exec.Command(twin, ProbeCommand).CombinedOutput(); err != nil {
		withoutGPU = fmt.Errorf("%s finds no usable GPU or no driver: %s", twin, strings.TrimSpace(string(output)))
		return
	}
	withoutGPU = syscall.Exec(twin, append([]string{twin}, os.Args[1:]...), os.Environ())
}

// chooseKernels gives all ranks the same instruction set, because results depend on it.
func (j *Job) chooseKernels() error {
	names := []string{"go", "avx2", "avx512"}
	best := []int64{int64(slices.Index(names, kernels.Available()[0]))}
	j.World.Min(best)
	if j.Kernel == "auto" {
		return kernels.Use(names[best[0]])
	}
	return j.World.Agree(kernels.Use(j.Kernel))
}

// chooseDevice gives every rank a GPU, or none.
func (j *Job) chooseDevice() error {
	j.Device = device.CPU(j.Pool)
	if j.Parameters.Device == "cpu" || !params.Has(j.command.Name, "Device") {
		return nil
	}
	gpu, card, err := device.OpenGPU(j.Pool, j.World.RankOnNode())
	var opened int64
	if err == nil {
		opened = 1
	}
	opened = j.World.Total(opened)
	err = j.World.Agree(cmp.Or(withoutGPU, err))
	switch {
	case err != nil && j.Parameters.Device == "cuda":
		return fmt.Errorf("the key Device is cuda, but %w", err)
	case err != nil && (opened > 0 || device.HasGPU):
		j.Printf("Using the CPU on all ranks, because on one of them %v", err)
		return nil
	case err != nil:
		return nil //nolint:nilerr // with Device auto, having no GPU is no fault
	}
	defer j.Time("gpu check")()
	usual := device.NewTrial(device.PaperShape, 2, 500, 5)
	wide := device.NewTrial(device.WideShape, 1, 256, 2)
	if err = cmp.Or(usual.Compare(gpu), wide.Compare(gpu)); err != nil {
		err = fmt.Errorf("the GPU %s of rank %d cannot be trusted, so give Device=cpu: %w", card, j.World.Rank, err)
	}
	j.Device = gpu
	cards := string(j.World.Gather(nil, fmt.Appendf(nil, "Rank %d uses %s\n", j.World.Rank, card)))
	j.Printf("%s", strings.Join(strings.Split(cards, "\n")[:min(j.World.Size, mostRanksNamed)], "\n"))
	return j.World.Agree(err)
}
