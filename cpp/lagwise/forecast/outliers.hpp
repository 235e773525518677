// Gross outliers, found by medians alone, so that no model has to survive them first.
#pragma once

#include <vector>

#include "lagwise/forecast/calendar_seasons.hpp"

namespace lagwise::forecast {

// The positions, in order, of runs of up to three values that lie far from their neighbours, that
// no season explains, and that have few like them; and of longer runs far outside all other values.
// A run at the end may yet prove to be a new level. Nothing in y is missing.
std::vector<Position> find_outliers(Input y, const Seasons& seasons);

}  // namespace lagwise::forecast
