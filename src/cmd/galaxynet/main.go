// Command galaxynet puts galaxies into a dark matter simulation.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"galaxynet/src/commands/job"
	"galaxynet/src/machine/device"
	"galaxynet/src/machine/mpi"
)

const (
	heapGrowthPercent  = 20 // between two collections
	ballastBytes       = 64 << 20
	timeForOthersToEnd = time.Second
)

func main() {
	// Nearly all memory is long-lived arrays without pointers, so collecting often costs little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(heapGrowthPercent)
		// This keeps a small heap from being collected at every megabyte. It is never touched, and so never resident.
		defer runtime.KeepAlive(make([]byte, ballastBytes))
	}
	world := mpi.Self
	defer func() {
		// A fault on one rank cannot be agreed on, so it takes the others with it.
		if fault := recover(); fault != nil {
			fmt.Fprintf(os.Stderr, "galaxynet: error: rank %d: %v\n", world.Rank, fault)
			if _, ofGPU := fault.(device.Fault); !ofGPU {
				debug.PrintStack()
			}
			mpi.Abort()
		}
	}()
	err := newRoot(&world).Execute()
	stopped, early := errors.AsType[job.Stopped](err)
	if early && world.Rank == 0 {
		fmt.Fprintf(os.Stderr, "galaxynet: %v\n", err)
	} else if err != nil && world.Rank == 0 {
		fmt.Fprintf(os.Stderr, "galaxynet: error: %v\n", err)
	}
	mpi.Stop()

	// At the first status that is not 0 a launcher kills the other ranks, and may then report that instead. So after an
	// early stop only rank 0 has such a status, and it lets the others end first.
	switch {
	case err == nil, early && world.Rank > 0:
		mpi.Exit(0)
	case early:
		if world.Size > 1 {
			time.Sleep(timeForOthersToEnd)
		}
		mpi.Exit(stopped.Status)
	default:
		mpi.Exit(1)
	}
}
