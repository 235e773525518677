#include "lagwise/spikes.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace lagwise {
namespace {

using Values = std::vector<double>;
constexpr size_t kFewest = 16;
// The unit is this quantile of the absolute changes.
constexpr double kOrdinary = 0.9;
// A value comes again if that much of it shows one season away.
constexpr double kEcho = 0.25;
// Changes with a lower autocorrelation than this are mostly undone by the next one.
constexpr double kReverting = -0.3;

// Of the observed values at t + j · stride, for 0 < |j| ≤ reach; NaN with fewer than `least`.
double median_around(Input x, size_t t, size_t stride, size_t reach, size_t least, Values& near) {
  near.clear();
  for (size_t away = stride; away <= reach * stride; away += stride) {
    if (away <= t) near.push_back(x[t - away]);
    if (t + away < x.size()) near.push_back(x[t + away]);
  }
  std::erase_if(near, [](double value) { return std::isnan(value); });
  if (near.size() < least) return kMissing;
  std::ranges::sort(near);
  return (near[near.size() / 2] / 2) + (near[(near.size() - 1) / 2] / 2);
}

// Each value less the median of its place in the nearest seasons.
Values without_season(Input y, size_t season) {
  Values x(y.begin(), y.end()), near;
  if (season < 2 || y.size() < 4 * season) return x;
  for (size_t t = 0; t < y.size(); ++t) x[t] -= median_around(y, t, season, 3, 3, near);
  return x;
}

// How far x[t] lies outside the middle two of its four nearest values. A step or a slope gives 0.
double excess(Input x, size_t t) {
  const size_t first = std::min(t - std::min<size_t>(t, 2), x.size() - 5);
  double near[4];
  for (size_t i = 0; i < 4; ++i) near[i] = x[first + i + (first + i >= t ? 1 : 0)];
  std::ranges::sort(near);
  // At an end, one neighbour that agrees is enough: the two may begin a new level.
  const bool end = t < 2 || t + 2 >= x.size();
  return x[t] - std::clamp(x[t], near[end ? 0 : 1], near[end ? 3 : 2]);
}

// The lesser of the changes just before and after those of value i. The first value gets more
// room, because the square root of a series that grows from zero is steepest there.
double slope_beside(const Values& changes, size_t i) {
  const double before = i >= 2 ? std::abs(changes[i - 2]) : kInfinity;
  const double after = i + 1 < changes.size() ? std::abs(changes[i + 1]) : kInfinity;
  return i == 0 ? 3 * after : std::min(before, after);
}

// The first autocorrelation of the changes, each held within the unit.
double reversion(const Values& changes, double unit) {
  double product = 0, square = 0, before = 0;
  for (const double change : changes) {
    const double held = std::clamp(change / unit, -1.0, 1.0);
    product += held * before;
    square += held * held;
    before = held;
  }
  return product / square;
}

}  // namespace

double find_spikes(Input y, size_t season, size_t second_season, double threshold, Output spikes) {
  std::ranges::fill(spikes, 0.0);
  const Values adjusted = without_season(y, season);
  Values x, changes, sizes;
  std::vector<size_t> positions;
  for (size_t t = 0; t < y.size(); ++t) {
    if (std::isnan(adjusted[t])) continue;
    if (!x.empty()) sizes.push_back(std::abs(changes.emplace_back(adjusted[t] - x.back())));
    x.push_back(adjusted[t]);
    positions.push_back(t);
  }
  if (x.size() < kFewest) return 0;
  // One spike makes two large changes, which the quantile must stay below.
  const auto rank = static_cast<size_t>(kOrdinary * static_cast<double>(sizes.size() - 2));
  std::ranges::nth_element(sizes, sizes.begin() + static_cast<std::ptrdiff_t>(rank));
  const double unit = sizes[rank];
  Values excesses(y.size());
  for (size_t i = 0; i < x.size(); ++i) excesses[positions[i]] = excess(x, i);
  const auto comes_again = [&](size_t t, size_t lag) {
    return lag > 1 && ((t >= lag && excesses[t - lag] / excesses[t] > kEcho) ||
                       (t + lag < y.size() && excesses[t + lag] / excesses[t] > kEcho));
  };
  for (size_t i = 0; i < x.size(); ++i) {
    const size_t t = positions[i];
    if (!(std::abs(excesses[t]) > threshold * std::max(unit, slope_beside(changes, i)))) continue;
    // Where values seldom change, or only by rounding, there is no noise to compare with.
    if (unit <= 1e-9 * std::abs(y[t] - excesses[t])) continue;
    if (comes_again(t, season) || comes_again(t, second_season)) continue;
    // Nothing has followed the last value. It is a spike only in a series whose changes revert.
    if (t == positions.back() && reversion(changes, unit) > kReverting) continue;
    spikes[t] = excesses[t];
  }
  return spikes[positions.back()] == 0 ? 0 : std::abs(spikes[positions.back()]) / unit;
}

}  // namespace lagwise
