// Gross outliers, found by medians alone, so that no model has to survive them first.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// A spike is one or two values that stand far from their neighbours, once any `season` is taken
// out, and whose like does not keep coming. `spikes` gets how far each stands out, and zero
// elsewhere. Returns the height of a spike at the last observed value, or zero; its unit is the
// size of the series' larger ordinary changes.
double find_spikes(Input y, size_t season, Output spikes);

}  // namespace lagwise
