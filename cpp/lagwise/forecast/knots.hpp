// A distribution that is given by its quantiles at kLevels, the knots. Between and beyond them, the
// quantile is linear in the normal score z.
#pragma once

#include <algorithm>
#include <cmath>

#include "lagwise/arima/scale.hpp"
#include "lagwise/forecast/quantile_levels.hpp"

namespace lagwise::forecast {

// From the scale of the knots to the values that can occur.
struct Support {
  bool nonnegative = false, whole = false;
  BoxCox scale{kMissing};

  double operator()(double z) const {
    const double value = scale.inverse(z);
    const double possible = whole ? std::nearbyint(value) : value;
    return nonnegative && possible <= 0 ? 0 : possible;
  }
};

inline double value_at(Input knots, const Support& support, double z) {
  const Quantiles& scores = normal_scores();
  const auto i = static_cast<size_t>(std::upper_bound(scores.begin() + 1, scores.end() - 1, z) -
                                     scores.begin());
  const double share = (z - scores[i - 1]) / (scores[i] - scores[i - 1]);
  return support(knots[i - 1] + (share * (knots[i] - knots[i - 1])));
}

// The integral of the quantiles, by the trapezoidal rule out to five standard deviations.
inline double mean_of(Input knots, const Support& support) {
  constexpr int kNodes = 250;
  constexpr double kStep = 5.0 / kNodes;
  static const auto kWeights = [] {
    std::array<double, kNodes + 1> weights{};
    for (int i = 0; i <= kNodes; ++i) weights[i] = std::exp(-std::pow(i * kStep, 2) / 2);
    return weights;
  }();
  const double median = support(knots[kMedian]);
  // Without rounding, the integrand is smooth enough for fewer nodes.
  const int stride = support.whole ? 1 : 5;
  double sum = 0, total = 1;
  for (int i = stride; i <= kNodes; i += stride) {
    sum += kWeights[i] * (value_at(knots, support, i * kStep) - median +
                          value_at(knots, support, -i * kStep) - median);
    total += 2 * kWeights[i];
  }
  return median + (sum / total);
}

}  // namespace lagwise::forecast
