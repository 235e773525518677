// Outliers that may be real: the last values may be a new level, and a peak in a series' only cycle
// may come again. The forecast is then a mixture of two, with the outlier and without.
#pragma once

#include "lagwise/forecast/series.hpp"

namespace lagwise::forecast {

// How far the last observed value lies from where it was expected, if it is an outlier; else zero.
double doubted_jump(const Series& series);

// What the second reading of a step rests on.
struct Doubt {
  // The chance that the last values are a new level.
  double lasting;
  // How far the series strays from a forecast in the long run.
  double drift;
  // The step's value if the level stayed where it was before those values.
  double unchanged;
  // The members' first guess, which knows nothing of those values.
  double guess;
};

// Mixes these possibilities into the quantiles h steps ahead.
void allow_for_doubts(const Series& series, Position h, Doubt doubt, Output quantiles);

}  // namespace lagwise::forecast
