// The forward pass in float32. Weights are packed, and activations are in base 2, as
// kernels/network.go explains. In no kernel do warps wait for one another.
#pragma once
#include <cuda_fp16.h>

using Count = unsigned long long;

extern __shared__ __align__(32) char sharedMemory[];

constexpr int tileSize = 128, lanes = 32, outputs = 2, widestLayer = 64;
constexpr float seluAlpha = 1.6732632423543772f, ln2 = 0.6931471805599453f;

// The twins of kernels.LayerLayout and kernels.Layout.
struct Layer {
  int nodes, featureInputs, hiddenInputs;
  int floats, halves, sums;
  int in, out;

  __device__ int inputs() const { return featureInputs + hiddenInputs; }
};

struct Layout {
  int layers, features;
  int floats, halves, sums;
  int activations;
  float scale[outputs], offset[outputs];
  Layer layer[33];
};

struct Galaxy {
  float logMass, logSFR;
};

constexpr int biasInput = -1;

__device__ inline int packedIndex(int node, int input, int inputs) { return node / 4 * 4 * (inputs + 1) + 4 * (input + 1) + node % 4; }

__device__ inline float activate(float z) { return z > 0 ? z : fmaf(exp2f(z), seluAlpha / ln2, -seluAlpha / ln2); }

__device__ inline Galaxy galaxyOf(const Layout &net, float first, float second) {
  return {fmaf(first, net.scale[0], net.offset[0]), fmaf(second, net.scale[1], net.offset[1])};
}

// forwardSingle takes one halo on one thread. Its features are tileSize apart, and its activations stride.
template <int stride>
__device__ Galaxy forwardSingle(const Layout &net, const float *weights, const float *features, float *h) {
  for (int i = 0; i < net.layers; i++) {
    const Layer l = net.layer[i];
    for (int first = 0; first < l.nodes; first += 4) {
      const float4 *w = (const float4 *)(weights + l.floats + packedIndex(first, biasInput, l.inputs()));
      float4 z = *w++;
      auto add = [&](float x) {
        float4 weight = *w++;
        z = {fmaf(weight.x, x, z.x), fmaf(weight.y, x, z.y), fmaf(weight.z, x, z.z), fmaf(weight.w, x, z.w)};
      };
      for (int input = 0; input < l.featureInputs; input++) add(features[input * tileSize]);
      for (int input = 0; input < l.hiddenInputs; input++) add(h[(l.in + input) * stride]);
      float *out = h + (l.out + first) * stride;
      out[0] = activate(z.x), out[stride] = activate(z.y), out[2 * stride] = activate(z.z), out[3 * stride] = activate(z.w);
    }
  }
  h += net.layer[net.layers - 1].out * stride;
  return galaxyOf(net, h[0], h[stride]);
}

// Single gives each thread the galaxy of its halo in a tile.
struct Single {
  const Layout &net;
  const float *tile;

  __device__ Galaxy galaxy(const void *weights, int network) const {
    float h[2 * widestLayer];
    return forwardSingle<1>(net, (const float *)weights + network * net.floats, tile + threadIdx.x, h);
  }
};
