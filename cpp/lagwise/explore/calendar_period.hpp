// A direct test of the short periods that calendars have. A few seasons give too few frequencies
// to judge a spectrum by, but enough values for a regression.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// The period whose phase means best improve an autoregression with a trend, by the F test; zero if
// none does so significantly. `x` has a size near one, and may have gaps.
size_t calendar_period(Input x);

}  // namespace lagwise
