// The backward pass, on the tensor cores.
#pragma once
#include "census.cuh"

constexpr float perGradientUnit = 1 << 24;  // as in kernels/gradient.go

// Learner takes a warp's haloes back through the layers. The derivatives with respect to a layer's
// sums lie in their rows, from the column delta on, divided by size so that half precision holds them.
struct Learner : Warp {
  Count *sums;
  float size;

  // Whole numbers add up to the same in any order.
  __device__ void add(const Layer &l, int node, int input, float gradient) const {
    int index = l.sums + packedIndex(node, input, (l.inputs() + 3) / 4 * 4);
    if (node < l.nodes && gradient != 0) atomicAdd(sums + index, Count(__float2ll_rn(gradient * size * perGradientUnit)));
  }

  __device__ void addGradient(const Layer &l, int delta) const {
    for (int first = 0; first < l.nodes; first += square) {
      int node = first + halo();  // the rows of these products are nodes
      for (int column = 0; column < l.rowLength(); column += square) {
        Sum sum;
        wmma::fill_fragment(sum, 0.0f);
        multiply<wmma::col_major, wmma::row_major>(sum, rows + delta + first, net.columns, rows + l.source(column), net.columns);
        eachElement(sum, [&](int k, float gradient) {
          int hidden = column + k - l.firstHiddenColumn();
          if (hidden < 0 && column + k < 2 * net.features) add(l, node, (column + k) % net.features, gradient);
          if (hidden >= 0 && hidden < l.hiddenInputs) add(l, node, l.featureInputs + hidden, gradient);
        });
      }
      float ofBias = 0;
      for (int row = side(); row < square; row += 2) ofBias += __half2float(rows[row * net.columns + delta + node]);
      add(l, node, biasInput, ofBias);
    }
  }

  __device__ void passBack(const Layer &l, int delta, int earlierDelta) const {
    for (int hidden = 0; hidden < l.hiddenInputs; hidden += square) {
      Sum sum;
      wmma::fill_fragment(sum, 0.0f);
      for (int first = 0; first < l.nodes; first += square)
        multiply<wmma::row_major, wmma::row_major>(sum, rows + delta + first, net.columns,
                                                   halves + l.halves + first * l.rowLength() + l.firstHiddenColumn() + hidden, l.rowLength());
      eachElement(sum, [&](int k, float derivative) {
        activation(earlierDelta + hidden + k) = __float2half(derivative * slope(__half2float(activation(l.in + hidden + k))));
      });
    }
  }
};

// learn adds the gradient of the weighted absolute error. A block is one warp, with 16 examples
// of a tile that has rows of features, labels and weights.
extern "C" __global__ void __launch_bounds__(32)
    learn(const Layout *net, const float *weights, const __half *halves, const float *tiles, __half *rows, Count *sums) {
  constexpr int blocksPerTile = tileSize / square;
  const float *features = tiles + size_t(blockIdx.x / blocksPerTile) * (net->features + outputs + 1) * tileSize + blockIdx.x % blocksPerTile * square;
  const float *labels = features + net->features * tileSize, *importance = labels + outputs * tileSize;
  Learner warp{{*net, weights, halves, rows + size_t(blockIdx.x) * square * net->columns, (float *)sharedMemory}, sums, 1e-30f};
  for (int halo = 0; halo < square; halo++) warp.size = fmaxf(warp.size, importance[halo]);
  warp.forward(features);

  int room = net->columns / square * square - 2 * widestLayer, last = net->layers - 1;
  auto deltaOf = [&](int layer) { return room + layer % 2 * widestLayer; };
  for (int node = warp.side(); node < square; node += 2) {
    float derivative = 0;
    if (node < outputs) {
      float h = warp.last()[node], error = fmaf(h, net->scale[node], net->offset[node]) - labels[node * tileSize + warp.halo()];
      derivative = copysignf(importance[warp.halo()] / warp.size, error) * net->scale[node] * slope(h);
    }
    warp.activation(deltaOf(last) + node) = __float2half(derivative);
  }
  __syncwarp();
  for (int i = last; i >= 0; i--) {
    warp.addGradient(net->layer[i], deltaOf(i));
    __syncwarp();
    warp.passBack(net->layer[i], deltaOf(i), deltaOf(i + 1));
  }
}
