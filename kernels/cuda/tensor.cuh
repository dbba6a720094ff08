// The forward pass on the tensor cores, with half-precision inputs and float32 sums.
#pragma once
#include <mma.h>

#include "network.cuh"

namespace wmma = nvcuda::wmma;

constexpr int square = 16, groups = lanes / square;
using Sum = wmma::fragment<wmma::accumulator, square, square, square, float>;
using Inputs = wmma::fragment<wmma::matrix_a, square, square, square, __half, wmma::row_major>;
using Weights = wmma::fragment<wmma::matrix_b, square, square, square, __half, wmma::col_major>;

// Networks are steepest in their features, so a feature x and its weight w are each split into a
// high and a low half: xw = xh wh + xl wh + xh wl. A halo's first columns hold those three parts,
// and end with two ones, for the two halves of every bias. A node's row of weights has the same
// columns, and then whole squares for its hidden inputs.
constexpr int featureColumns = 2 * square, biasColumn = featureColumns - 2;

__device__ inline int rowLength(const Layer &l) { return featureColumns + (l.hiddenInputs + square - 1) / square * square; }

__device__ inline __half halfOf(float x, bool low) {
  __half high = __float2half(x);
  return low ? __float2half(x - __half2float(high)) : high;
}

// narrow copies each network's weights to half precision, with a thread for each.
extern "C" __global__ void narrow(const Layout *net, const float *weights, __half *halves) {
  int index = blockIdx.x * blockDim.x + threadIdx.x, i = net->layers - 1;
  if (index >= net->halves) return;
  while (index < net->layer[i].halves) i--;
  const Layer &l = net->layer[i];
  int node = (index - l.halves) / rowLength(l), column = (index - l.halves) % rowLength(l);
  int input = l.featureInputs + column - featureColumns;
  bool exists = input < l.inputs(), low = false;
  if (column < biasColumn) input = column % net->features, exists = column < 3 * l.featureInputs, low = column >= 2 * net->features;
  else if (column < featureColumns) input = biasInput, exists = true, low = column > biasColumn;
  float weight = exists && node < l.nodes ? weights[blockIdx.y * net->floats + l.floats + packedIndex(node, input, l.inputs())] : 0;
  halves[blockIdx.y * net->halves + index] = halfOf(weight, low);
}

// Staging is a warp's shared memory. The padding puts its rows in different banks.
struct Staging {
  static constexpr int halfStride = featureColumns + 8, floatStride = square + 4;
  __half halves[lanes][halfStride];
  float floats[lanes][floatStride];
};
static_assert(sizeof(Staging) == 5120);  // device.stagingBytes

// Tensor gives each thread the galaxy of its halo in a tile, for layers of at most so many squares.
// A warp keeps its haloes' features in registers, for any number of networks.
template <int squares>
struct Tensor {
  const Layout &net;
  Staging &staging = ((Staging *)sharedMemory)[threadIdx.x / lanes];
  const int lane = threadIdx.x % lanes;
  Inputs features[2][groups];

  __device__ Tensor(const Layout &net, const float *tile) : net(net) {
    __half *row = staging.halves[lane];
    for (int column = 3 * net.features; column < featureColumns; column++) row[column] = __float2half(column >= biasColumn);
    for (int i = 0; i < net.features; i++) {
      float x = tile[i * tileSize + threadIdx.x];
      row[i] = row[2 * net.features + i] = halfOf(x, false), row[net.features + i] = halfOf(x, true);
    }
    __syncwarp();
    for (int part = 0; part < 2; part++) load(features[part], part * square);
    __syncwarp();
  }

  __device__ void load(Inputs (&inputs)[groups], int column) const {
    for (int g = 0; g < groups; g++) wmma::load_matrix_sync(inputs[g], &staging.halves[g * square][column], Staging::halfStride);
  }

  __device__ void store(const Sum (&sums)[groups]) const {
    __syncwarp();
    for (int g = 0; g < groups; g++) wmma::store_matrix_sync(staging.floats[g * square], sums[g], Staging::floatStride, wmma::mem_row_major);
    __syncwarp();
  }

  __device__ static void multiply(Sum (&sums)[groups], const Inputs (&inputs)[groups], const __half *weights, int stride) {
    Weights w;
    wmma::load_matrix_sync(w, weights, stride);
    for (int g = 0; g < groups; g++) wmma::mma_sync(sums[g], inputs[g], w, sums[g]);
  }

  // sum takes a square of a layer's nodes, from its first.
  __device__ void sum(Sum (&sums)[groups], const Layer &l, const __half *halves, int first, const Inputs (&hidden)[squares][groups]) const {
    int stride = rowLength(l);
    halves += l.halves + first * stride;
    for (int g = 0; g < groups; g++) wmma::fill_fragment(sums[g], 0.0f);
    if (l.featureInputs) multiply(sums, features[0], halves, stride);
    multiply(sums, features[1], halves + square, stride);
#pragma unroll
    for (int s = 0; s < squares; s++)
      if (s * square < l.hiddenInputs) multiply(sums, hidden[s], halves + featureColumns + s * square, stride);
  }

  __device__ void activateInto(Inputs (&inputs)[groups], const Sum (&sums)[groups]) const {
#if __CUDA_ARCH__ >= 800
    // These cards hold element i of a sum and of an input in the same lane. The check at start-up would show otherwise.
    for (int g = 0; g < groups; g++)
      for (int i = 0; i < Inputs::num_elements; i += 2)
        *(__half2 *)&inputs[g].x[i] = __floats2half2_rn(activate(sums[g].x[i % 8]), activate(sums[g].x[i % 8 + 1]));
#else
    store(sums);
    for (int k = 0; k < square; k++) staging.halves[lane][k] = __float2half(activate(staging.floats[lane][k]));
    __syncwarp();
    load(inputs, 0);
#endif
  }

  __device__ Galaxy galaxy(const void *weights, int network) const {
    const __half *halves = (const __half *)weights + network * net.halves;
    Inputs hidden[squares][groups];
    Sum sums[squares][groups];
    for (int i = 0; i < net.layers - 1; i++) {
      const Layer l = net.layer[i];
#pragma unroll
      for (int s = 0; s < squares; s++)
        if (s == 0 || s * square < l.nodes) sum(sums[s], l, halves, s * square, hidden);
#pragma unroll
      for (int s = 0; s < squares; s++)
        if (s == 0 || s * square < l.nodes) activateInto(hidden[s], sums[s]);
    }
    sum(sums[0], net.layer[net.layers - 1], halves, 0, hidden);
    store(sums[0]);
    return galaxyOf(net, activate(staging.floats[lane][0]), activate(staging.floats[lane][1]));
  }
};
