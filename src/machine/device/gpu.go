//go:build cuda

package device

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"galaxynet/kernels"
	"galaxynet/kernels/cuda"
	"galaxynet/src/machine/threads"
)

// HasGPU says whether this program was built to drive one.
const HasGPU = true

type gpu struct {
	pool   *threads.Pool
	card   string
	module cu.Module
	// A context belongs to one thread, which does all the work that others send it.
	work         chan func()
	scratch      [scratchCount]buffer
	scratchBytes int            // the most that one launch should take of it
	layout       kernels.Layout // of the networks that were last sent to the device
	host         []float32
	batch        []kernels.Row
}

const mostScratchBytes = 128 << 20

// The buffers that calls share.
const (
	layoutScratch = iota
	weightScratch
	halfScratch
	inputScratch
	derivativeScratch
	rowScratch
	outputScratch
	scratchCount
)

// GPUs is the number that this process can see. None is an error.
func GPUs() (int, error) {
	count, err := cu.NumDevices()
	if err == nil && count == 0 {
		err = errors.New("the driver sees no GPU")
	}
	return count, err
}

// OpenGPU takes one of them, by a number that is wrapped around their count.
func OpenGPU(pool *threads.Pool, number int) (d Device, card string, err error) {
	g := &gpu{pool: pool, work: make(chan func())}
	go func() {
		runtime.LockOSThread()
		for work := range g.work {
			work()
		}
	}()
	err = g.try(func() {
		count := must(GPUs())
		device := must(cu.GetDevice(number % count))
		g.card = fmt.Sprintf("%s (GPU %d of %d)", must(device.Name()), number%count, count)
		check(cu.SetCurrentContext(must(device.RetainPrimaryCtx())))
		g.scratchBytes = min(freeBytes()/16, mostScratchBytes)
		if g.module, err = cu.LoadData(cuda.Fatbin); err != nil {
			panic(Fault{fmt.Errorf("cannot load the kernels, which need compute capability 7.0 and driver 525 or later "+
				"(575 for cards after 9.0): %w", err)})
		}
	})
	return g, g.card, err
}

func (g *gpu) Name() string { return "cuda" }

func (g *gpu) Pool() *threads.Pool { return g.pool }

func check(err error) {
	if err != nil {
		panic(Fault{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// try runs work on the GPU's thread, and returns its Fault.
func (g *gpu) try(work func()) error {
	done := make(chan error)
	g.work <- func() {
		defer func() {
			failure := recover()
			if fault, is := failure.(Fault); is {
				done <- Fault{fmt.Errorf("the GPU %s failed: %w", g.card, fault.error)}
			} else if failure != nil {
				panic(failure)
			}
			close(done)
		}()
		work()
	}
	return <-done
}

func (g *gpu) do(work func()) {
	if err := g.try(work); err != nil {
		panic(err)
	}
}

// launch starts blocks of threads. The driver reads 8 bytes of each argument.
func (g *gpu) launch(name string, blocks [2]int, threads, sharedBytes int, arguments ...uint64) {
	var pointers []unsafe.Pointer
	for i := range arguments {
		pointers = append(pointers, unsafe.Pointer(&arguments[i]))
	}
	if err := must(g.module.Function(name)).Launch(blocks[0], blocks[1], 1, threads, 1, 1, sharedBytes, cu.Stream{}, pointers); err != nil {
		check(fmt.Errorf("%s: %w", name, err))
	}
}

// buffer is device memory that grows as needed.
type buffer struct {
	address uint64
	size    int
}

// tryReserve reports whether there is room. If it has to grow, its content is lost.
func (b *buffer) tryReserve(size int) bool {
	if size <= b.size {
		return true
	}
	b.free()
	address, err := cu.MemAlloc(int64(size))
	if errors.Is(err, cu.OutOfMemory) {
		return false
	}
	b.address = uint64(must(address, err))
	b.size = size
	return true
}

func (b *buffer) reserve(size int) uint64 {
	if !b.tryReserve(size) {
		check(fmt.Errorf("it has no room left for %d bytes", size))
	}
	return b.address
}

func (b *buffer) zeroed(size int) uint64 {
	check(cu.MemsetD8(cu.DevicePtr(b.reserve(size)), 0, int64(size)))
	return b.address
}

func (b *buffer) free() {
	if b.size > 0 {
		check(cu.MemFree(cu.DevicePtr(b.address)))
	}
	*b = buffer{}
}

func freeBytes() int {
	free, _, err := cu.MemInfo()
	return int(must(free, err))
}

func sizeOf[T comparable](values []T) int { return len(values) * int(unsafe.Sizeof(*new(T))) }

func copyTo[T comparable](address uint64, values []T) {
	if len(values) > 0 {
		check(cu.MemcpyHtoD(cu.DevicePtr(address), unsafe.Pointer(&values[0]), int64(sizeOf(values))))
	}
}

func upload[T comparable](b *buffer, values []T) uint64 {
	copyTo(b.reserve(sizeOf(values)), values)
	return b.address
}

// download waits for the kernels that were launched.
func download[T comparable](values []T, address uint64) {
	check(cu.MemcpyDtoH(unsafe.Pointer(&values[0]), cu.DevicePtr(address), int64(sizeOf(values))))
}
