// Arrays in any layout, and copies between them.

#ifndef TENON_CAPI_RUNTIME_VIEW_H
#define TENON_CAPI_RUNTIME_VIEW_H

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

namespace tenon::runtime {

struct View {
  bool isEmpty() const {
    return std::find(sizes, sizes + rank, 0) != sizes + rank;
  }

  /// Where the first byte is, and the one past the last, counted from `data`.
  std::pair<int64_t, int64_t> getExtent() const {
    if (isEmpty())
      return {0, 0};
    int64_t first = 0, end = elementBytes;
    for (int64_t dim = 0; dim < rank; ++dim)
      (strides[dim] < 0 ? first : end) += (sizes[dim] - 1) * strides[dim];
    return {first, end};
  }

  bool mayOverlap(const View &other) const {
    auto [first, end] = getExtent();
    auto [otherFirst, otherEnd] = other.getExtent();
    return data + first < other.data + otherEnd &&
           other.data + otherFirst < data + end;
  }

  /// Of a view with the same sizes.
  bool hasLayoutOf(const View &other) const {
    for (int64_t dim = 0; dim < rank; ++dim)
      if (sizes[dim] > 1 && strides[dim] != other.strides[dim])
        return isEmpty();
    return true;
  }

  char *data;
  int64_t elementBytes, rank;
  const int64_t *sizes;
  /// In bytes.
  std::vector<int64_t> strides;
};

inline View viewRows(char *data, int64_t elementBytes, int64_t rank,
                     const int64_t *sizes) {
  View view{data, elementBytes, rank, sizes, std::vector<int64_t>(rank)};
  for (int64_t dim = rank, stride = elementBytes; dim--; stride *= sizes[dim])
    view.strides[dim] = stride;
  return view;
}

/// Calls `visit(inA, inB)` with the two offsets of each element.
template <typename Visit>
void forEachElement(const View &a, const View &b, Visit visit, int64_t dim = 0,
                    int64_t inA = 0, int64_t inB = 0) {
  if (a.rank == 0)
    return visit(inA, inB);
  int64_t strideA = a.strides[dim], strideB = b.strides[dim];
  bool isLast = dim + 1 == a.rank;
  for (int64_t left = a.sizes[dim]; left--; inA += strideA, inB += strideB) {
    if (isLast)
      visit(inA, inB);
    else
      forEachElement(a, b, visit, dim + 1, inA, inB);
  }
}

/// A size that the compiler knows makes each `memcpy` one move.
template <int64_t Bytes = 1>
void copyElements(const View &from, const View &to) {
  if constexpr (Bytes < 16)
    if (from.elementBytes > Bytes)
      return copyElements<2 * Bytes>(from, to);
  forEachElement(from, to,
                 [source = from.data, target = to.data](int64_t a, int64_t b) {
                   std::memcpy(target + b, source + a, Bytes);
                 });
}

} // namespace tenon::runtime

#endif // TENON_CAPI_RUNTIME_VIEW_H
