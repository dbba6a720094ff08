package mpi_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"galaxynet/src/machine/mpi"
	"galaxynet/src/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, sendBeyond32Bits) }

const (
	wordBytes = 8
	words     = 1<<31/wordBytes + 1 // one more than a 32-bit count of bytes can hold
	// Every so many words, the last among them, hold their index. The sender's other pages stay untouched, and take no memory.
	markSpacing = 1 << 22
	pairsOfRank = 2e9 // which fit 32 bits, though their sum does not
)

// hugeBuffer is a message's room in huge pages, where the system has them. Faults of small ones would take most of the test's time.
func hugeBuffer() []int64 {
	const adviseHugePages = 14 // Linux's MADV_HUGEPAGE; elsewhere the advice is refused, which does no harm
	memory := testkit.Must(syscall.Mmap(-1, 0, words*wordBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON))
	start := unsafe.Pointer(unsafe.SliceData(memory))
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, uintptr(start), uintptr(len(memory)), adviseHugePages)
	return unsafe.Slice((*int64)(start), words)
}

func sendBeyond32Bits() {
	world := testkit.Must(mpi.Start())
	defer mpi.Exit(0)
	defer mpi.Stop()
	buffer := hugeBuffer()
	outgoing := make([][]int64, world.Size)
	var incoming []int64
	if world.Rank == 0 {
		for i := 0; i < words; i += markSpacing {
			buffer[i] = int64(i)
		}
		outgoing[1] = buffer
	} else {
		incoming = buffer[:0]
	}
	incoming = world.Exchange(incoming, outgoing)
	var sum int64
	for _, word := range incoming {
		sum += word
	}
	fmt.Printf("rank %d: %d words, sum %d, pairs %d\n", world.Rank, len(incoming), sum, world.Total(pairsOfRank))
}

func TestMessagesAndCountsBeyond32Bits(t *testing.T) {
	output, err := testkit.Launch(t, 2)
	const marks = words / markSpacing
	want := []string{
		"rank 0: 0 words, sum 0, pairs 4000000000",
		fmt.Sprintf("rank 1: %d words, sum %d, pairs 4000000000", words, markSpacing*marks*(marks+1)/2),
	}
	if err != nil || slices.ContainsFunc(want, func(line string) bool { return !strings.Contains(output, line) }) {
		t.Errorf("%v\n%s", err, output)
	}
}
