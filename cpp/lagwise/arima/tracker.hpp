// A model with known parameters, run along a series: one-step predictions, forecasts (predictions
// across missing values), interpolations, and the likelihood of what it has seen.
// Means are on the model's scale; spreads are standard deviations, infinite where nothing is known.
#pragma once

#include <vector>

#include "lagwise/arima/diffuse.hpp"
#include "lagwise/arima/scale.hpp"
#include "lagwise/simd/isa.hpp"

namespace lagwise {

struct Parameters {
  // `regression` is the constant, then the regressors' coefficients; NaN for those left out.
  Parameters(const Order& shape, double lambda, Input arma, Input regression, double deviation);

  // The regression's value at position t.
  double level(size_t t, Input regressors) const;

  Order order;
  BoxCox scale;
  std::vector<double> coefficients, beta;
  double sigma;
};

// All that the filter remembers. Its size does not grow with the series.
struct Tracker {
  explicit Tracker(Parameters parameters) : model(std::move(parameters)) {}

  Parameters model;
  size_t position = 0;
  std::vector<double> forecasts, covariance;
  Diffuse diffuse;
  size_t nobs = 0;
  double loglik = 0;
};

struct Predictions {
  Output mean, spread;
  Output error;  // the value less the mean
};

// Filters further values. The first call needs at least d + sD of them. Each part of `out` is as
// long as y, or all are empty.
template <Isa>
void track(Tracker& tracker, Input y, Table<const double> x, const Predictions& out);

// The distribution of each missing value given all the others. Other positions are left alone.
template <Isa>
void interpolate(const Parameters& model, Input y, Table<const double> x, Output mean,
                 Output spread);

// Draws the values that follow those tracked: one path for each row of standard normal `shocks`.
template <Isa>
void simulate(const Tracker& tracker, Table<const double> shocks, Table<const double> x,
              Table<double> paths);

// The filter's data-independent part, from a wholly diffuse start. At a gap both are zero.
struct GainHistory {
  Terms<double> ar;
  size_t r = 0;
  std::vector<double> gains;    // r a step
  std::vector<double> weights;  // 1 / F; zero where a value only fixes the start
};

template <Isa>
GainHistory gain_history(const Parameters& model, Input y);

}  // namespace lagwise
