// Student's t distribution, whose degrees of freedom need not be whole.
#pragma once

#include <cmath>
#include <utility>

#include "lagwise/explore/tails.hpp"
#include "lagwise/normal.hpp"

namespace lagwise {

class StudentQuantile {
 public:
  explicit StudentQuantile(double probability)
      : z_(std::abs(normal_quantile(probability))),
        sign_(probability < 0.5 ? -1 : 1),
        log_tails_(std::log(2 * std::min(probability, 1 - probability))) {}

  // Fisher's expansion in 1 / df. Where its last term still matters, the secant method follows on
  // log P(|T| > t) against log t, which is nearly straight.
  double operator()(double df) const {
    const double s = z_ * z_, u = 1 / df;
    const double first = (s + 1) / 4, second = ((((5 * s) + 16) * s) + 3) / 96;
    const double third = ((((((3 * s) + 19) * s) + 17) * s) - 15) / 384;
    const double fourth = ((((((((79 * s) + 776) * s) + 1482) * s) - 1920) * s) - 945) / 92160;
    const double t = z_ * (1 + (u * (first + (u * (second + (u * (third + (u * fourth))))))));
    if (z_ < 1e-4 || std::max(fourth, 0.1) * u * u * u * u < 5e-4) return sign_ * t;
    const auto excess = [&](double log_t) {
      return log_f_tail(df / (df + std::exp(2 * log_t)), 1, df) - log_tails_;
    };
    double x = std::log(t), value = excess(x), step = 1e-3;
    for (int i = 0; i < 30 && std::abs(step) > 1e-5; ++i) {
      x += step;
      const double before = std::exchange(value, excess(x));
      step *= value == before ? 0.0 : value / (before - value);
    }
    return sign_ * std::exp(x + step);
  }

 private:
  double z_, sign_, log_tails_;
};

}  // namespace lagwise
