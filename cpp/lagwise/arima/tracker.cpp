#include "lagwise/arima/tracker.hpp"

namespace lagwise {

Parameters::Parameters(const Order& shape, double lambda, Input arma, Input regression,
                       double deviation)
    : order(shape),
      scale{lambda},
      coefficients(arma.begin(), arma.end()),
      beta(regression.begin(), regression.end()),
      sigma(deviation) {
  require(coefficients.size() >= order.coefficients() && !beta.empty(), "too few parameters");
  for (double& value : beta) value = std::isnan(value) ? 0.0 : value;
  beta[0] += scale.fixed_level(order);
}

double Parameters::level(size_t t, Input regressors) const {
  double sum = beta[0] * order.trend(t);
  for (size_t j = 0; j < regressors.size(); ++j) {
    if (beta[j + 1] != 0) sum += beta[j + 1] * regressors[j];
  }
  return sum;
}

}  // namespace lagwise
