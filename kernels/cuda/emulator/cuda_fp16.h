// Test equipment: as much of CUDA's language as our kernels use, for a host compiler.
#pragma once
#include <cmath>
#include <cstddef>

#define __device__
#define __global__
#define __shared__
#define __launch_bounds__(threads)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct Index {
  unsigned x, y;
};
extern Index threadIdx, blockIdx, blockDim, gridDim;

struct alignas(16) float4 {
  float x, y, z, w;
};

// The lanes of a warp run one after another, each as far as its next __syncwarp. So a missing one gives a wrong result.
void __syncwarp();

[[noreturn]] void refuse(const char *why);

struct __half {
  _Float16 value;
};
inline __half __float2half(float x) { return {_Float16(x)}; }
inline float __half2float(__half x) { return x.value; }
inline int __float2int_rn(float x) { return std::lrintf(x); }
inline long long __float2ll_rn(float x) { return std::isnan(x) ? 0 : std::llrintf(x); }

template <class T>
void atomicAdd(T *sum, T term) { *sum += term; }
template <class T>
void atomicOr(T *bits, T more) { *bits |= more; }
