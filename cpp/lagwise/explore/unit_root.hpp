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

// Phillips and Perron's Z(τ): the t-ratio t of γ without lagged differences, corrected for the
// errors' variance γ₀ and long-run variance λ² (Bartlett's weights; by default 4 (n/100)^(1/4)
// lags):
//   Z = t √γ₀ / λ - n (λ² - γ₀) / (2 λ √Σ y[t - 1]²),   with the trend taken out of y.
UnitRootTest phillips_perron(Input y, Trend trend, std::optional<size_t> lags);

// Osborn, Chui, Smith and Birchenhall's t-ratio of β₂ in
//   φ(B) Δ Δₛ y[t] = β₁ Δₛ y[t - 1] + β₂ φ(B) Δ y[t - s] + ε[t],
// which is zero with a seasonal unit root. AIC gives φ up to three lags.
UnitRootTest ocsb(Input y, size_t period);

// Σ S[t]² / (n² σ²), where S sums the residuals from the trend and σ² is their long-run variance
// with Bartlett's weights. Unless given, the lags follow Hobijn, Franses and Ooms (1998).
UnitRootTest kpss(Input y, Trend trend, std::optional<size_t> lags);

// The differences, up to `most`, after which the series keeps to a level by the KPSS statistic and
// the first autocorrelation together. They follow `seasonal_d` seasonal ones.
size_t differences_needed(Input y, size_t seasonal_d, size_t period, size_t most);

}  // namespace lagwise
