// Measures of forecast error.
#pragma once

#include "lagwise/simd/isa.hpp"
#include "lagwise/types.hpp"

namespace lagwise {

// With e = actual - point:
enum class Measure : std::uint8_t {
  rmse,      // the root of the mean of e²
  mae,       // the mean of |e|
  smape,     // ...of 200 |e| / (|actual| + |point|), or of 0 where both are zero
  bias,      // ...of -e
  pinball,   // ...of the larger of q e and (q - 1) e, for a `level` of q
  coverage,  // ...of whether lower ≤ actual ≤ upper
  interval   // ...of the width plus 2/α times the distance outside, for a `level` of 100 (1 - α)
};

// Over the positions where `actual` is not NaN. The measures of a point take it as both bounds.
// NaN if there is no such position, or if at one of them `actual` is infinite or a bound is NaN.
template <Isa>
double mean_loss(Measure measure, Input actual, Input lower, Input upper, double level);

// The mean of |y[t] - y[t - lag]| over the observed pairs, which MASE and MSIS divide by. NaN where
// it would be zero, or where there is no pair.
template <Isa>
double naive_scale(Input y, size_t lag);

}  // namespace lagwise
