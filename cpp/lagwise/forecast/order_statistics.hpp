// Medians and quantiles of small samples.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "lagwise/types.hpp"

namespace lagwise::forecast {

// The value at probability p of sorted values, by linear interpolation.
inline double sorted_quantile(Input sorted, double p) {
  const double place = p * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + ((place - static_cast<double>(below)) * (sorted[above] - sorted[below]));
}

// The value that has `rank` others below it. Reorders the values.
inline double order_statistic(Output values, size_t rank) {
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

// Reorders the values, of which there is at least one.
inline double median(Output values) {
  const size_t half = values.size() / 2;
  const double upper = order_statistic(values, half);
  return values.size() % 2 == 1 ? upper : (upper + std::ranges::max(values.first(half))) / 2;
}

// The least and the greatest, passing over NaN. Four of each are kept, so that none waits.
inline std::pair<double, double> extremes(Input values) {
  std::array<double, 4> low, high;
  low.fill(kInfinity);
  high.fill(-kInfinity);
  const auto take = [&](size_t k, double value) {
    low[k] = std::min(low[k], value);
    high[k] = std::max(high[k], value);
  };
  const size_t whole = values.size() / 4 * 4;
  for (size_t t = 0; t < whole; t += 4) {
    for (size_t k = 0; k < 4; ++k) take(k, values[t + k]);
  }
  for (const double value : values.subspan(whole)) take(0, value);
  return {std::ranges::min(low), std::ranges::max(high)};
}

// A few values that are kept in order as they arrive, without a branch that depends on them.
template <size_t kCapacity>
class SortedSample {
 public:
  void add(double value) {
    for (size_t i = 0; i < size_; ++i) {
      const double larger = std::max(values_[i], value);
      values_[i] = std::min(values_[i], value);
      value = larger;
    }
    values_[size_++] = value;
  }

  size_t size() const { return size_; }
  bool full() const { return size_ == kCapacity; }
  double operator[](size_t rank) const { return values_[rank]; }
  double median() const { return (values_[(size_ - 1) / 2] + values_[size_ / 2]) / 2; }
  double quantile(double p) const { return sorted_quantile({values_.data(), size_}, p); }

 private:
  std::array<double, kCapacity> values_;
  size_t size_ = 0;
};

}  // namespace lagwise::forecast
