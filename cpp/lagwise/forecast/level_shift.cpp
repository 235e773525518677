#include "lagwise/forecast/level_shift.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lagwise::forecast {
namespace {

constexpr Position kOldest = 48, kLongest = 3 * kOldest, kFewestBefore = 8;

}  // namespace

LevelShift last_level_shift(Input levels) {
  // Running sums of the values and their squares, from the last value backwards.
  std::array<double, kLongest + 1> sums, squares;
  sums[0] = squares[0] = 0;
  Position n = 0;
  for (auto level = levels.rbegin(); level != levels.rend() && n < kLongest; ++level) {
    if (std::isnan(*level)) continue;
    sums[n + 1] = sums[n] + *level;
    squares[n + 1] = squares[n] + (*level * *level);
    ++n;
  }
  const auto mean = [&](Position from, Position to) {
    return (sums[to] - sums[from]) / static_cast<double>(to - from);
  };
  const auto within = [&](Position from, Position to) {
    return std::max(squares[to] - squares[from] - (mean(from, to) * (sums[to] - sums[from])), 0.0);
  };
  const auto reach = [&](Position k) { return std::min(k + std::max(2 * k, kFewestBefore), n); };
  if (n < 2) return {.before = sums[1], .after = sums[1]};

  // A few values can be alike by chance, so the variance of all of them is part of each sum.
  const double prior = (within(0, n) / static_cast<double>(n)) + 1e-18;
  Position age = 1;
  double best = 0;
  for (Position k = 1; k <= std::min(kOldest, 2 * n / 3); ++k) {
    const Position stop = reach(k);
    const double rise = mean(0, k) - mean(k, stop);
    const double statistic = rise * rise * static_cast<double>(k * (stop - k)) /
                             (within(0, k) + within(k, stop) + prior);
    // Rounding must not decide between equals, or a forecast would depend on the data's units.
    if (statistic > (1.001 * best) + 1e-6) {
      best = statistic;
      age = k;
    }
  }
  const Position stop = reach(age), half = age / 2;
  return {.age = age,
          .before = mean(age, stop),
          .after = mean(0, age),
          .spread_before = std::sqrt(within(age, stop) / static_cast<double>(stop - age)),
          .spread_after = std::sqrt(within(0, age) / static_cast<double>(age)),
          .step = mean(age - 1, age) - mean(age, age + 1),
          .drift = half > 0 ? mean(0, half) - mean(half, age) : 0};
}

}  // namespace lagwise::forecast
