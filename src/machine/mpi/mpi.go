// Package mpi binds the few MPI calls that GalaxyNet makes. Only the main goroutine may use a
// communicator of several ranks.
package mpi

/*
#cgo !sitelibs pkg-config: mpi
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>

// Handles are macros of different types in Open MPI and MPICH, so they stay on this side.
static void start(int *rank, int *size) {
	int provided;
	// MPICH takes SIGUSR1 with a handler that Go's stacks cannot bear, so Go's is put back.
	struct sigaction own;
	sigaction(SIGUSR1, 0, &own);
	MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &provided);
	sigaction(SIGUSR1, &own, 0);
	MPI_Comm_rank(MPI_COMM_WORLD, rank);
	MPI_Comm_size(MPI_COMM_WORLD, size);
}
enum operation { sum, least, greatest };
static void reduce(void *values, int n, int floating, enum operation operation) {
	MPI_Op op = operation == sum ? MPI_SUM : operation == least ? MPI_MIN : MPI_MAX;
	MPI_Allreduce(MPI_IN_PLACE, values, n, floating ? MPI_DOUBLE : MPI_INT64_T, op, MPI_COMM_WORLD);
}
static void abort_all(void) { MPI_Abort(MPI_COMM_WORLD, 1); }
static void broadcast(void *bytes, int n, int root) { MPI_Bcast(bytes, n, MPI_BYTE, root, MPI_COMM_WORLD); }
static void all_to_all(void *out, void *in) { MPI_Alltoall(out, 1, MPI_INT64_T, in, 1, MPI_INT64_T, MPI_COMM_WORLD); }
static void send_and_receive(void *out, int n_out, int to, void *in, int n_in, int from) {
	MPI_Sendrecv(out, n_out, MPI_BYTE, n_out ? to : MPI_PROC_NULL, 0,
	             in, n_in, MPI_BYTE, n_in ? from : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
static void sum_on_node(void *values, int n) {
	MPI_Comm node;
	MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
	MPI_Allreduce(MPI_IN_PLACE, values, n, MPI_INT64_T, MPI_SUM, node);
	MPI_Comm_free(&node);
}
*/
import "C"

import (
	"os"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"galaxynet/src/machine/raw"
)

// MPI is started as MPI_THREAD_FUNNELED, so the main goroutine stays on the main thread.
func init() { runtime.LockOSThread() }

// mostBytes keeps every message's length within a C int.
const mostBytes = 1 << 30

// Comm is either all ranks or this rank alone.
type Comm struct{ Rank, Size int }

// Self is this rank alone. Its operations make no MPI call, so any goroutine may use it.
var Self = Comm{Rank: 0, Size: 1}

func initialise() Comm {
	var rank, size C.int
	C.start(&rank, &size)
	return Comm{int(rank), int(size)}
}

func started() bool {
	var flag C.int
	C.MPI_Initialized(&flag)
	return flag != 0
}

// Stop ends MPI, if Start began it.
func Stop() {
	if started() {
		C.MPI_Finalize()
	}
}

// Exit ends the process through the C library, unlike os.Exit. MPICH 5 takes leave of its launcher
// only then, which otherwise kills the other ranks.
func Exit(status int) { C.exit(C.int(status)) }

// Abort ends every rank at once, as a failure.
func Abort() {
	if started() {
		C.abort_all()
	}
	os.Exit(1)
}

// Number is a type that ranks can reduce.
type Number interface{ int64 | float64 }

// Plain is a type that may be sent as its bytes. It must hold no pointer.
type Plain interface{ comparable }

func address[T Plain](values []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(values)) }

func (c Comm) reduce[T Number](values []T, operation C.enum_operation) {
	if c.Size == 1 {
		return
	}
	var floating C.int
	if reflect.TypeFor[T]().Kind() == reflect.Float64 {
		floating = 1
	}
	const bytesPerNumber = 8
	for part := range slices.Chunk(values, mostBytes/bytesPerNumber) {
		C.reduce(address(part), C.int(len(part)), floating, operation)
	}
}

// Sum replaces values with their sums over all ranks.
func (c Comm) Sum[T Number](values []T) { c.reduce(values, C.sum) }

// Min replaces values with their minima over all ranks.
func (c Comm) Min[T Number](values []T) { c.reduce(values, C.least) }

// Max replaces values with their maxima over all ranks.
func (c Comm) Max[T Number](values []T) { c.reduce(values, C.greatest) }

// Extremes gives the least of all ranks' lows, and the greatest of their highs.
func (c Comm) Extremes(low, high float64) (least, greatest float64) {
	lows, highs := []float64{low}, []float64{high}
	c.Min(lows)
	c.Max(highs)
	return lows[0], highs[0]
}

// Total is the sum of one value over all ranks.
func (c Comm) Total(value int64) int64 {
	values := []int64{value}
	c.Sum(values)
	return values[0]
}

// SumOnNode replaces values with their sums over the ranks that share this machine.
func (c Comm) SumOnNode(values []int64) {
	if c.Size > 1 {
		C.sum_on_node(address(values), C.int(len(values)))
	}
}

// RankOnNode is this rank's number among those that share its machine.
func (c Comm) RankOnNode() int {
	present := make([]int64, c.Size)
	present[c.Rank] = 1
	c.SumOnNode(present)
	return len(slices.DeleteFunc(present[:c.Rank], func(n int64) bool { return n == 0 }))
}

// Broadcast gives every rank the values of the root. All pass the same length.
func (c Comm) Broadcast[T Plain](root int, values []T) {
	if c.Size == 1 {
		return
	}
	for part := range slices.Chunk(raw.Bytes(values), mostBytes) {
		C.broadcast(address(part), C.int(len(part)), C.int(root))
	}
}

// Exchange sends outgoing[r] to rank r. It appends what arrives, in order of rank, to incoming.
func (c Comm) Exchange[T Plain](incoming []T, outgoing [][]T) []T {
	if c.Size == 1 {
		return append(incoming, outgoing[0]...)
	}
	sent, received := make([]int64, c.Size), make([]int64, c.Size)
	for rank, values := range outgoing {
		sent[rank] = int64(len(values))
	}
	C.all_to_all(address(sent), address(received))
	starts := []int{len(incoming)}
	for rank, n := range received {
		starts = append(starts, starts[rank]+int(n))
	}
	incoming = slices.Grow(incoming, starts[c.Size]-starts[0])[:starts[c.Size]]
	copy(incoming[starts[c.Rank]:], outgoing[c.Rank])
	for shift := 1; shift < c.Size; shift++ {
		to, from := (c.Rank+shift)%c.Size, (c.Rank-shift+c.Size)%c.Size
		out, in := raw.Bytes(outgoing[to]), raw.Bytes(incoming[starts[from]:starts[from+1]])
		for len(out)+len(in) > 0 {
			nOut, nIn := min(len(out), mostBytes), min(len(in), mostBytes)
			C.send_and_receive(address(out), C.int(nOut), C.int(to), address(in), C.int(nIn), C.int(from))
			out, in = out[nOut:], in[nIn:]
		}
	}
	return incoming
}

// Gather appends every rank's values, in order of rank, to all.
func (c Comm) Gather[T Plain](all, values []T) []T {
	return c.Exchange(all, slices.Repeat([][]T{values}, c.Size))
}
