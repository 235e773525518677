// What each season adds to a series in the steps ahead, by its own past.
#pragma once

#include "lagwise/forecast/origin.hpp"

namespace lagwise::forecast {

// One row a step, with the first, second and longest season, in the data's units and at the level
// of the last cycle. A season that repeats the one before it adds nothing.
std::vector<double> seasonal_profiles(const Series& series, Steps steps);

}  // namespace lagwise::forecast
