// The statistics that ask whether a series is plain noise. Each is NaN for a constant.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

struct NoiseTest {
  double statistic = kMissing;
  size_t count = 0;  // observed values
  size_t terms = 0;  // the degrees of freedom, before any for fitted parameters
};

// n (n + 2) Σ r[k]² / pairs[k], over the lags from 1 that have an observed pair.
NoiseTest ljung_box(Input y, size_t lags);

// The squared deviations from the mean in the last third of the observed values, over those in
// the first third.
NoiseTest variance_ratio(Input y);

struct Shape {
  double skewness = kMissing;
  double kurtosis = kMissing;
  size_t count = 0;
};

Shape shape_of(Input y);

}  // namespace lagwise
