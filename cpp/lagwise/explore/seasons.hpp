// Fixed seasonal patterns, and how strong a season is.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// The mean over one period centred on each time, and NaN where that runs off an end. An even
// period takes half of each outermost value. Nothing may be missing.
void centred_average(Input y, size_t period, Output trend);

// The least-squares line. Returns its slope.
double line_trend(Input y, Output trend);

// Each phase's mean of y - trend, shifted to sum to zero, and what is then left of y. If
// `multiplicative`, of y / trend, scaled to average one.
void seasonal_means(Input y, Input trend, size_t period, bool multiplicative, Output seasonal,
                    Output remainder);

// 1 - var(remainder) / var(part + remainder), within [0, 1]. Zero if that sum is only rounding
// error beside y.
double strength(Input y, Input part, Input remainder);

// The season by a stiff STL, which follows noise little: zero with fewer than two seasons.
// Returns its strength.
double stiff_season(Input y, size_t period, Output seasonal);

// Whether that strength is above 0.64 (Wang, Smith and Hyndman's measure, with the threshold of
// R's forecast package) and above what noise reaches one time in twenty. Unless it is far
// above, the season must also be told from a cycle by `season_log_pvalue`.
bool needs_seasonal_difference(Input y, size_t period);

}  // namespace lagwise
