// A direct test of the short periods that calendars have. A few seasons give too few frequencies
// to judge a spectrum by, but enough values for a regression.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// The period whose phase means best improve an autoregression with a trend, by the F test; zero if
// none does so significantly. `x` has a size near one, and may have gaps.
size_t calendar_period(Input x);

// The log p-value of that F test for one period. The autoregression can be a cycle of this length,
// or a level that wanders, so only a pattern that keeps its phase is significant.
double season_log_pvalue(Input y, size_t period);

}  // namespace lagwise
