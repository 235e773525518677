// Seasonal-trend decomposition by loess (Cleveland, Cleveland, McRae and Terpenning 1990).
#pragma once

#include "lagwise/explore/loess.hpp"
#include "lagwise/types.hpp"

namespace lagwise {

struct StlSettings {
  size_t period = 2;
  Smoother seasonal;  // over the values of one phase; its window counts seasons
  size_t passes = 2;
  size_t reweightings = 0;  // rounds that take weight from outliers
};

// y = trend + seasonal + remainder, with one row of `seasonals` for each of the `settings`.
// Several are fitted in turn, twice over (MSTL). Both parts are filled in where y is missing.
void stl(Input y, std::span<const StlSettings> settings, Output trend, Table<double> seasonals);

// out[t] = the mean of x[t], …, x[t + width - 1]. `out` may be the start of `x`.
void moving_average(Input x, size_t width, Output out);

}  // namespace lagwise
