// The forward pass, in float32 and on the tensor cores. Weights are packed, and activations are in
// base 2, as kernels/network.go explains. Warps never wait for one another.
#pragma once
#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;
using Count = unsigned long long;

constexpr int tileSize = 128, outputs = 2, widestLayer = 64;
constexpr int square = 16, featureColumns = 2 * square;
constexpr int productStride = square + 4;  // puts the rows in different banks
constexpr float seluAlpha = 1.6732632423543772f, ln2 = 0.6931471805599453f;

// The twins of kernels.LayerLayout and kernels.Layout.
struct Layer {
  int nodes, featureInputs, hiddenInputs;
  int floats, halves, sums;
  int in, out;

  __device__ int inputs() const { return featureInputs + hiddenInputs; }
  __device__ int firstHiddenColumn() const { return featureInputs ? featureColumns : 0; }
  // Its weights in half precision are a row of this length for each node.
  __device__ int rowLength() const { return firstHiddenColumn() + (hiddenInputs + square - 1) / square * square; }
  // The column of a halo's activations that the weights from a column on multiply.
  __device__ int source(int column) const { return column < firstHiddenColumn() ? column : in + column - firstHiddenColumn(); }
};

struct Layout {
  int layers, features;
  int floats, halves, sums;
  int columns;
  float scale[outputs], offset[outputs];
  Layer layer[33];
};

struct Galaxy {
  float logMass, logSFR;
};

constexpr int biasInput = -1;

__device__ inline int packedIndex(int node, int input, int inputs) { return node / 4 * 4 * (inputs + 1) + 4 * (input + 1) + node % 4; }

__device__ inline float activate(float z) { return z > 0 ? z : seluAlpha / ln2 * (exp2f(z) - 1); }

__device__ inline float slope(float h) { return h < 0 ? fmaf(h, ln2, seluAlpha) : 1; }

__device__ inline Galaxy galaxyOf(const Layout &net, const float *h) {
  return {fmaf(h[0], net.scale[0], net.offset[0]), fmaf(h[1], net.scale[1], net.offset[1])};
}

// forwardSingle takes one halo, whose features are tileSize apart, on one thread.
__device__ inline Galaxy forwardSingle(const Layout &net, const float *weights, const float *features) {
  float h[2][widestLayer];
  for (int i = 0; i < net.layers; i++) {
    const Layer &l = net.layer[i];
    for (int first = 0; first < l.nodes; first += 4) {
      const float *w = weights + l.floats + packedIndex(first, biasInput, l.inputs());
      float z[4] = {w[0], w[1], w[2], w[3]};
      for (int input = 0; input < l.inputs(); input++) {
        float x = input < l.featureInputs ? features[input * tileSize] : h[(i + 1) % 2][input - l.featureInputs];
        for (int k = 0; k < 4; k++) z[k] = fmaf(w[4 * input + 4 + k], x, z[k]);
      }
      for (int k = 0; k < 4; k++) h[i % 2][first + k] = activate(z[k]);
    }
  }
  return galaxyOf(net, h[(net.layers - 1) % 2]);
}

// Networks are steepest in their features, so a feature x and its weight w are each split into a
// high and a low half: xw = xh wh + xl wh + xh wl. Those are the three parts of featureColumns.
__device__ inline __half halfOf(float x, bool low) {
  __half high = __float2half(x);
  return low ? __float2half(x - __half2float(high)) : high;
}

// Warp is the 32 threads that take 16 haloes through the tensor cores together. Between the
// products, two threads share a halo.
struct Warp {
  const Layout &net;
  const float *weights;
  const __half *halves;
  __half *rows;    // of activations, one for each halo
  float *product;  // a square, in shared memory

  using Sum = wmma::fragment<wmma::accumulator, square, square, square, float>;

  __device__ int halo() const { return threadIdx.x % square; }
  __device__ int side() const { return threadIdx.x / square % 2; }
  __device__ __half &activation(int column) const { return rows[halo() * net.columns + column]; }

  template <class OrderA, class OrderB>
  __device__ void multiply(Sum &sum, const __half *a, int strideA, const __half *b, int strideB) const {
    wmma::fragment<wmma::matrix_a, square, square, square, __half, OrderA> left;
    wmma::fragment<wmma::matrix_b, square, square, square, __half, OrderB> right;
    wmma::load_matrix_sync(left, a, strideA);
    wmma::load_matrix_sync(right, b, strideB);
    wmma::mma_sync(sum, left, right, sum);
  }

  // eachElement passes a thread's eight elements of a sum to visit, with their column. They lie in row halo().
  template <class Visit>
  __device__ void eachElement(const Sum &sum, Visit visit) const {
    wmma::store_matrix_sync(product, sum, productStride, wmma::mem_row_major);
    __syncwarp();
    for (int k = side() * 8; k < side() * 8 + 8; k++) visit(k, product[halo() * productStride + k]);
    __syncwarp();
  }

  // forward leaves the last layer's activations in float32, at last().
  __device__ void forward(const float *features) const {
    for (int column = side(); column < featureColumns; column += 2) {
      int part = column / net.features;
      activation(column) = halfOf(part < 3 ? features[column % net.features * tileSize + halo()] : 0, part == 1);
    }
    __syncwarp();
    for (int i = 0; i < net.layers; i++) {
      const Layer l = net.layer[i];
      for (int first = 0; first < l.nodes; first += square) {
        Sum sum;
        wmma::fill_fragment(sum, 0.0f);
        for (int column = 0; column < l.rowLength(); column += square)
          multiply<wmma::row_major, wmma::col_major>(sum, rows + l.source(column), net.columns,
                                                     halves + l.halves + first * l.rowLength() + column, l.rowLength());
        eachElement(sum, [&](int k, float &z) {
          z = first + k < l.nodes ? activate(z + weights[l.floats + packedIndex(first + k, biasInput, l.inputs())]) : 0;
          activation(l.out + first + k) = __float2half(z);
        });
      }
    }
  }

  __device__ const float *last() const { return product + halo() * productStride; }
};

// forwardTile gives each thread of a block the galaxy of its halo in a tile, in half precision if
// there are halves. Each warp needs its rows and its product in shared memory.
__device__ inline Galaxy forwardTile(const Layout &net, const float *weights, const __half *halves, const float *tile, char *shared) {
  if (!halves) return forwardSingle(net, weights, tile + threadIdx.x);
  int rowBytes = square * net.columns * sizeof(__half);
  char *own = shared + threadIdx.x / 32 * (rowBytes + square * productStride * sizeof(float));
  Warp warp{net, weights, halves, (__half *)own, (float *)(own + rowBytes)};
  Galaxy galaxy{};
  for (int pass = 0; pass < 2; pass++) {
    warp.forward(tile + threadIdx.x / 32 * 32 + pass * square);
    if (warp.side() == pass) galaxy = galaxyOf(net, warp.last());
  }
  return galaxy;
}
