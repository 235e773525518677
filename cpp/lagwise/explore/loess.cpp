#include "lagwise/explore/loess.hpp"

#include <algorithm>
#include <cmath>

namespace lagwise {

void Observations::assign(Input y, Input weights, size_t first, size_t stride) {
  constexpr size_t kWidestVector = 8;
  constexpr double kFarAway = 1e30;
  const size_t room = (y.size() / stride) + 1 + kWidestVector;
  weighted = !weights.empty();
  if (time.size() < room) {
    time.resize(room);
    value.resize(room);
  }
  if (weighted && weight.size() < room) weight.resize(room);
  size_t kept = 0;
  double now = 0;
  for (size_t t = first; t < y.size(); t += stride, now += 1) {
    if (std::isnan(y[t])) continue;
    time[kept] = now;
    value[kept] = y[t];
    if (weighted) weight[kept] = weights[t];
    ++kept;
  }
  count = kept;
  std::fill_n(&time[kept], kWidestVector, kFarAway);
}

void loess(const Observations& points, Smoother smoother, double start, Output out) {
  dispatch([&]<Isa isa> { kernel::loess<isa>(points, smoother, start, out); });
  const size_t reach = smoother.window / 3;
  if (points.count == 0 || out.size() <= points.count + reach) return;
  const auto place = [&](size_t i) { return static_cast<size_t>(points.time[i] - start); };
  const size_t first = place(0), last = place(points.count - 1);
  if (first > reach) std::ranges::fill(out.first(first - reach), double{out[first - reach]});
  if (last + reach < out.size())
    std::ranges::fill(out.subspan(last + reach), double{out[last + reach]});
  if (last - first < points.count + reach) return;
  for (size_t i = 1; i < points.count; ++i) {
    if (place(i) - place(i - 1) > reach + 1) bridge(out, place(i - 1), place(i));
  }
}

void bridge(Output x, size_t from, size_t to) {
  const double slope = (x[to] - x[from]) / static_cast<double>(to - from);
  for (size_t t = from + 1; t < to; ++t) x[t] = x[from] + (slope * static_cast<double>(t - from));
}

}  // namespace lagwise
