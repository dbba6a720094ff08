//go:build !amd64 || purego

package kernels

func vectorSets() []instructionSet { return nil }
