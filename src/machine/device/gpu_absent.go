//go:build !cuda

package device

import (
	"errors"

	"galaxynet/src/machine/threads"
)

// HasGPU says whether this program was built to drive one.
const HasGPU = false

var errNoCUDA = errors.New("this program was built without CUDA")

// GPUs is the number that this process can see.
func GPUs() (int, error) { return 0, errNoCUDA }

// OpenGPU takes one of them, by a number that is wrapped around their count.
func OpenGPU(*threads.Pool, int) (d Device, card string, err error) { return nil, "", errNoCUDA }
