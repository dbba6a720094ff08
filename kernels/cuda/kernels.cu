// All kernels, as one module. Every argument takes 8 bytes, which is what the Go driver passes.
#include "census.cuh"
#include "learn.cuh"
#include "pairs.cuh"
