// What it adds to a forecast's error that the parameters were estimated.
//
// With v the innovations and F their variances, the information of a sample is (Harvey 1989)
//
//   I = Σ ∂v ∂vᵀ / F + ½ Σ ∂log F ∂log Fᵀ,
//
// which unlike the likelihood's curvature is never negative, and takes only first derivatives.
// One pass of the filter gives these and the forecasts' derivatives, a parameter in each SIMD lane.
#pragma once

#include "lagwise/arima/tracker.hpp"

namespace lagwise {

// The errors of the estimates, as independent sources of unit variance: one row a source. The
// columns are what each does to log σ², to the coefficients that `free` lists, and to β.
struct Sources {
  Table<double> table;
  Indices free;
};

// `estimated` marks the elements of β that have an error.
template <Isa>
void estimation_errors(const Parameters& model, const std::vector<bool>& estimated, Input y,
                       Table<const double> x, const Sources& out);

struct ForecastErrors {
  // For each step, in units of σ², the variance of the forecast itself.
  Output variance;
  // For each step, the variance of the logarithm of the forecast's variance, at a known σ².
  Output log_variance;
  // Sources × steps, in units of σ: what each does to the forecasts. It may have no rows.
  Table<double> effects;
};

// With `estimate`, the sources are first found from these same values.
template <Isa>
void forecast_errors(const Parameters& model, const std::vector<bool>& estimated, Input y,
                     Table<const double> x, Table<const double> future, const Sources& sources,
                     bool estimate, const ForecastErrors& out);

}  // namespace lagwise
