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

func main() {
	// Nearly all memory is long-lived arrays without pointers, so collecting often costs little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
		// This keeps a small heap from being collected at every megabyte. It is never touched, and so never resident.
		defer runtime.KeepAlive(make([]byte, 64<<20))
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
	err, status, kind := newRoot(&world).Execute(), 1, "error: "
	stopped, early := errors.AsType[job.Stopped](err)
	if early {
		status, kind = stopped.Status, ""
	}
	if err != nil && world.Rank == 0 {
		fmt.Fprintf(os.Stderr, "galaxynet: %s%v\n", kind, err)
	}
	mpi.Stop()
	// At the first status that is not 0 a launcher kills the other ranks, and may then report that instead.
	if err == nil || early && world.Rank > 0 {
		status = 0
	} else if early && world.Size > 1 {
		time.Sleep(time.Second)
	}
	mpi.Exit(status)
}
