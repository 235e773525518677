// Outliers that may be real: the last values may be a new level, and a peak in a series' only cycle
// may come again. The forecast is then a mixture of two, with the outlier and without.
#pragma once

#include "lagwise/forecast/series.hpp"

namespace lagwise::forecast {

// How far the last observed value lies from where it was expected, if it is an outlier; else zero.
double doubted_jump(const Series& series);

// Mixes these possibilities into the quantiles h steps ahead. `lasting` is the chance of a new
// level, and a `steady` series is one whose errors do not build up from step to step.
void allow_for_doubts(const Series& series, Position h, double lasting, bool steady,
                      Output quantiles);

}  // namespace lagwise::forecast
