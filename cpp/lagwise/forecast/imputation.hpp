// Filling gaps, so that windows and lags need not look out for them.
#pragma once

#include "lagwise/forecast/calendar_seasons.hpp"

namespace lagwise::forecast {

// Replaces each NaN by the value a season earlier, moved so that it joins the values on both sides
// of its gap; or by a straight line where there is no such season. At least one value is observed.
void impute(Output y, const Seasons& seasons);

}  // namespace lagwise::forecast
