#include "lagwise/loess.hpp"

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

}  // namespace lagwise
