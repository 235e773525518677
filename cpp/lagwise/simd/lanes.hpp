// Walking a series one vector at a time. For *.simd.cpp files only.
#pragma once

#include <algorithm>
#include <array>

#include "lagwise/simd/simd.hpp"

namespace lagwise {
inline namespace LAGWISE_TARGET {

// 0, 1, 2, ...
inline Vec lane_numbers() {
  static constexpr std::array<double, 8> kNumbers{0, 1, 2, 3, 4, 5, 6, 7};
  static_assert(kLanes <= kNumbers.size());
  return Vec::load_unaligned(kNumbers.data());
}

// The values from position t on, with `fill` past the end.
inline Vec load(Input y, size_t t, double fill) {
  if (t + kLanes <= y.size()) [[likely]] {
    return Vec::load_unaligned(y.data() + t);
  }
  std::array<double, kLanes> lanes{};
  for (size_t i = 0; i < kLanes; ++i) lanes[i] = t + i < y.size() ? y[t + i] : fill;
  return Vec::load_unaligned(lanes.data());
}

// Writes from position t on, as far as there is room.
inline void store(Vec values, Output out, size_t t) {
  if (t + kLanes <= out.size()) [[likely]] {
    values.store_unaligned(out.data() + t);
    return;
  }
  std::array<double, kLanes> lanes{};
  values.store_unaligned(lanes.data());
  for (size_t i = 0; i < kLanes && t + i < out.size(); ++i) out[t + i] = lanes[i];
}

// `values`, with zero in the lanes where `y` is missing.
inline Vec where_observed(Vec y, Vec values) {
  return xsimd::select(xsimd::isnan(y), Vec(0.0), values);
}

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
