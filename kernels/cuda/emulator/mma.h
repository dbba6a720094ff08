// Test equipment: wmma for squares of 16, with half inputs and float sums. A lane keeps eight sums
// of one row, and all that it takes to compute them. It shares them out otherwise than any card does.
#pragma once
#include <cstdint>
#include <type_traits>

#include "cuda_fp16.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major };

template <class Use, int M, int N, int K, class T, class Order = void>
struct fragment {
  static_assert(M == 16 && N == 16 && K == 16);
  float x[std::is_same_v<Use, matrix_b> ? 16 * 8 : std::is_same_v<Use, matrix_a> ? 16 : 8];
};
using Sum = fragment<accumulator, 16, 16, 16, float>;

inline int ownRow() { return threadIdx.x % 32 / 2; }
inline int ownColumn() { return threadIdx.x % 2 * 8; }

template <class T>
void checkAlignment(const T *matrix, unsigned stride) {
  if (std::uintptr_t(matrix) % 32 || stride * sizeof(T) % 16) refuse("wmma needs a matrix on a multiple of 32 bytes, and rows on multiples of 16");
}

template <class Use, class Order>
void load_matrix_sync(fragment<Use, 16, 16, 16, __half, Order> &f, const __half *matrix, unsigned stride) {
  checkAlignment(matrix, stride);
  auto at = [&](int row, int column) { return __half2float(matrix[std::is_same_v<Order, row_major> ? row * stride + column : column * stride + row]); };
  for (int k = 0; k < 16; k++)
    if constexpr (std::is_same_v<Use, matrix_a>) f.x[k] = at(ownRow(), k);
    else
      for (int n = 0; n < 8; n++) f.x[8 * k + n] = at(k, ownColumn() + n);
}

inline void fill_fragment(Sum &sum, float value) {
  for (float &x : sum.x) x = value;
}

template <class A, class B>
void mma_sync(Sum &sum, const A &a, const B &b, const Sum &start) {
  sum = start;
  for (int k = 0; k < 16; k++)
    for (int n = 0; n < 8; n++) sum.x[n] += a.x[k] * b.x[8 * k + n];
}

inline void store_matrix_sync(float *matrix, const Sum &sum, unsigned stride, layout_t) {
  checkAlignment(matrix, stride);
  for (int n = 0; n < 8; n++) matrix[ownRow() * stride + ownColumn() + n] = sum.x[n];
}

}  // namespace nvcuda::wmma
