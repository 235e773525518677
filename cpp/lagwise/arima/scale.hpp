// The scale that a model works on: z = y, log y, or a Box-Cox power of y.
#pragma once

#include <cmath>

#include "lagwise/arima/order.hpp"

namespace lagwise {

struct BoxCox {
  double lambda;  // NaN for no transform

  // Away from λ = 0 we work with y^λ / λ, which is Box-Cox plus `origin()`: subtracting 1 would
  // wipe out the digits of data in very large or very small units.
  static constexpr double kSmallPower = 0.05;
  double origin() const { return std::abs(lambda) >= kSmallPower ? 1 / lambda : 0.0; }

  double operator()(double y) const {
    if (std::isnan(lambda)) return y;
    if (y < 0) return -kInfinity;
    if (lambda == 0) return std::log(y);
    return (origin() != 0 ? std::pow(y, lambda) : std::expm1(lambda * std::log(y))) / lambda;
  }

  // Beyond the range of the transform lie 0 and infinity.
  double inverse(double z) const {
    if (std::isnan(lambda) || std::isnan(z)) return z;
    if (lambda == 0) return std::exp(z);
    if (origin() != 0) return std::pow(std::max(0.0, lambda * z), 1 / lambda);
    return std::exp(std::log1p(std::max(-1.0, lambda * z)) / lambda);
  }

  // log |dz/dy|, given y and its z. At zero it is not finite, and is left out.
  double log_slope(double y, double z) const {
    if (std::isnan(lambda) || lambda == 1 || y == 0) return 0;
    return lambda == 0 ? -z : (lambda - 1) * std::log(y);
  }

  // The level of a model that has neither differences nor a mean.
  double fixed_level(const Order& order) const {
    return order.lost() == 0 && !order.constant ? origin() : 0.0;
  }
};

}  // namespace lagwise
