// The seasonal periods of a series, from its values alone.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// Strongest first, harmonics merged, padded with NaN. A period is a whole number unless the data
// tell it from one.
void detect_periods(Input y, Output out);

}  // namespace lagwise
