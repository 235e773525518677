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
void forecast(const Problems& problems, const Estimates& estimates, Table<const double> future,
              Table<double> mean, Table<double> spread, Output loglik);

}  // namespace lagwise
