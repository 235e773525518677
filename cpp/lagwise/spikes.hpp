// Gross outliers, found by medians alone, so that no model has to survive them first.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// A spike is one or two values that stand over `threshold` units from their neighbours, and that do
// not come again a `season` or a `second_season` away; either may be 0 for none. The unit is the
// size of the series' larger ordinary changes. `spikes` gets how far each stands out, and zero
// elsewhere. Returns the height in units of a spike at the last observed value, or zero.
double find_spikes(Input y, size_t season, size_t second_season, double threshold, Output spikes);

}  // namespace lagwise
