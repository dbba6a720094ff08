// The backward pass, in float32.
#pragma once
#include "network.cuh"

constexpr float perGradientUnit = 1 << 24;  // as in kernels/gradient.go

__device__ inline float slope(float h) { return h < 0 ? fmaf(h, ln2, seluAlpha) : 1; }

// addGradient gives each lane some of a layer's weights, and sums over the warp's haloes. Whole
// numbers add up to the same in any order.
__device__ inline void addGradient(const Layer &l, const float *features, const float *h, const float *delta, Count *sums) {
  for (int i = threadIdx.x; i < l.nodes * (l.inputs() + 1); i += lanes) {
    int node = i % l.nodes, input = i / l.nodes + biasInput;
    const float4 *d = (const float4 *)(delta + node * lanes);
    const float4 *x = (const float4 *)(input < l.featureInputs ? features + input * tileSize : h + (l.in + input - l.featureInputs) * lanes);
    float gradient = 0;
    for (int k = 0; k < lanes / 4; k++) {
      float4 a = d[k], b = input == biasInput ? float4{1, 1, 1, 1} : x[k];
      gradient = fmaf(a.x, b.x, fmaf(a.y, b.y, fmaf(a.z, b.z, fmaf(a.w, b.w, gradient))));
    }
    atomicAdd(sums + l.sums + packedIndex(node, input, (l.inputs() + 3) / 4 * 4), Count(__float2ll_rn(gradient * perGradientUnit)));
  }
}

// learn adds a gradient. A block is one warp. Tiles of features are width rows apart. What is given is the
// tiles of a loss's derivatives, or else the labels and weights of an absolute error, in rows between the features.
extern "C" __global__ void __launch_bounds__(lanes)
    learn(const Layout *net, const float *weights, const float *features, long long width, const float *given, float *activations, Count *sums) {
  bool labelled = width > net->features;
  size_t tile = blockIdx.x / (tileSize / lanes), first = blockIdx.x % (tileSize / lanes) * lanes;
  features += tile * width * tileSize + first, given += tile * (labelled ? width : outputs) * tileSize + first + threadIdx.x;
  float *h = activations + size_t(blockIdx.x) * net->activations * lanes, *own = h + threadIdx.x;
  auto deltaOf = [&](int layer) { return (float *)sharedMemory + layer % 2 * widestLayer * lanes; };

  Galaxy galaxy = forwardSingle<lanes>(*net, weights, features + threadIdx.x, own);
  int last = net->layers - 1;
  for (int node = 0; node < outputs; node++) {
    float derivative = given[node * tileSize];
    if (labelled) derivative = copysignf(given[outputs * tileSize], (node ? galaxy.logSFR : galaxy.logMass) - derivative);
    deltaOf(last)[node * lanes + threadIdx.x] = derivative * net->scale[node] * slope(own[(net->layer[last].out + node) * lanes]);
  }
  for (int i = last; i >= 0; i--) {
    const Layer l = net->layer[i];
    __syncwarp();
    addGradient(l, features, h, deltaOf(i), sums);
    for (int input = 0; input < l.hiddenInputs; input++) {
      float derivative = 0;
      for (int node = 0; node < l.nodes; node++)
        derivative = fmaf(deltaOf(i)[node * lanes + threadIdx.x], weights[l.floats + packedIndex(node, l.featureInputs + input, l.inputs())], derivative);
      deltaOf(i + 1)[input * lanes + threadIdx.x] = derivative * slope(own[(l.in + input) * lanes]);
    }
  }
}
