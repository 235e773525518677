// The standard normal distribution.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lagwise {

// Newton's method on the logarithm of the tail, which is concave, so it converges from beyond.
inline double normal_quantile(double probability) {
  if (probability == 0.5) return 0;
  const double target = std::log(std::max(std::min(probability, 1 - probability), 1e-300));
  double z = std::sqrt(-2 * target);
  for (int i = 0; i < 8; ++i) {
    const double tail = std::erfc(z / std::numbers::sqrt2) / 2;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    z += (std::log(tail) - target) * tail / density;
  }
  return probability < 0.5 ? -z : z;
}

}  // namespace lagwise
