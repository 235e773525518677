// Forecasts of a batch of fitted problems.
#pragma once

#include "lagwise/arima/likelihood.hpp"
#include "lagwise/arima/tracker.hpp"

namespace lagwise {

struct Estimates {
  Table<const double> coefficients, beta;
  Input sigma;  // NaN for a problem that was not solved

  Parameters of(const Problems& problems, size_t i) const;
};

// `future` has the regressors of each series in turn, one row a step. `loglik` gets that of the
// data at the given parameters.
void forecast_problems(const Problems& problems, const Estimates& estimates,
                       Table<const double> future, Table<double> mean, Table<double> spread,
                       Output loglik);

// One source of error for each coefficient that may be free, and each element of β.
size_t count_sources(const Estimates& estimates, const Parametrisation& parametrisation);

// For m problems with k sources, which uncertainty.hpp describes.
struct Errors {
  Output sources;  // m × k × (k + 1)
  // m × steps each. A value is Student's t with `freedom`, and its scale is `factor` times the root
  // sum of squares of `spread` and the standard deviation at known parameters.
  Table<double> spread, factor, freedom;
  Output effects;  // m × k × steps, or empty
};

// What estimation from `nobs` observations adds to each forecast. The estimates come from the first
// `lengths` values of each series; without lengths, `out.sources` are given.
void forecast_errors(const Problems& problems, const Estimates& estimates,
                     const Parametrisation& parametrisation, Indices nobs, Indices lengths,
                     Table<const double> future, const Errors& out);

}  // namespace lagwise
