// The one step that best divides the end of a series into an old level and a new one.
#pragma once

#include "lagwise/forecast/calendar_seasons.hpp"

namespace lagwise::forecast {

struct LevelShift {
  // The number of values at the new level.
  Position age = 1;
  // The means on each side, and the standard deviations about them.
  double before = 0, after = 0, spread_before = 0, spread_after = 0;
  // The change at the step itself; and since then, from the first half to the second.
  double step = 0, drift = 0;
};

// Each age k is tried against the m = max(2k, 8) values before it. The best has the largest sum of
// squares between the two sides, (after - before)² km / (k + m), for the sum within them.
// Missing values are passed over; at least one is observed.
LevelShift last_level_shift(Input levels);

}  // namespace lagwise::forecast
