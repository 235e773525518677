// What the combiner is told about a series as a whole. No trait depends on the data's units.
#pragma once

#include <cmath>
#include <vector>

#include "lagwise/forecast/decomposition.hpp"

namespace lagwise::forecast {

// Keeps small values, and grows as a root, so that no input swamps the network.
inline float squash(double x) {
  const auto bounded = static_cast<float>(std::min(std::max(-100.0, x), 100.0));
  return bounded / std::sqrt(1 + std::abs(bounded));
}

// log(a / b), halved and bounded.
inline float log_ratio(double a, double b) {
  return std::log(static_cast<float>(std::min(std::max(1e-3, a / b), 1e3))) / 2;
}

// `noise` is the size of a usual error one step ahead.
std::vector<float> traits_of(Profiles& profiles, const Decomposition& parts, double noise);

}  // namespace lagwise::forecast
