// Tests of whether a series wanders or keeps to a level.
#pragma once

#include <optional>

#include "lagwise/simd/sums.hpp"
#include "lagwise/types.hpp"

namespace lagwise {

struct UnitRootTest {
  double statistic = kMissing;  // NaN if the series is too short, or has no random part
  size_t lags = 0;
  size_t count = 0;  // the observations used
};

// Dickey and Fuller's t-ratio of γ in Δy[t] = trend + γ y[t - 1] + Σ δ_k Δy[t - k] + ε[t].
// Unless given, the lags are chosen by AIC, up to 12 (n/100)^(1/4), on common rows.
UnitRootTest dickey_fuller(Input y, Trend trend, std::optional<size_t> lags);

// Σ S[t]² / (n² σ²), where S sums the residuals from the trend and σ² is their long-run variance
// with Bartlett's weights. Unless given, the lags follow Hobijn, Franses and Ooms (1998).
UnitRootTest kpss(Input y, Trend trend, std::optional<size_t> lags);

// The differences, up to `most`, until KPSS with 3√n / 13 lags accepts a constant mean at 5%.
// They follow `seasonal_d` seasonal ones. From 150 values on, a series also counts as stationary
// if both tests, with their own lags, say so at 1%.
size_t differences_needed(Input y, size_t seasonal_d, size_t period, size_t most);

}  // namespace lagwise
