// The automatic forecast of one series, from its values to its quantiles.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lagwise/forecast/combiner.hpp"
#include "lagwise/forecast/effects/effects.hpp"
#include "lagwise/forecast/knots.hpp"

namespace lagwise::forecast {

enum class Basis : std::uint8_t {
  ensemble,
  few_values,     // too few to compare members on
  exact_pattern,  // a constant, a line or a season that leaves no error
};

// What a forecast rests on, for those who ask.
struct Explanation {
  Basis basis = Basis::ensemble;
  // Those that were given or found, and those that the series can carry.
  std::vector<double> periods;
  Seasons seasons;
  // Rows of y: the first that is used, the outliers, and the first of those that end the series.
  Position first = 0, doubted_from = 0;
  std::vector<Position> outliers;
  std::vector<std::string> names;
  // One row a step and one column a member, in the data's units.
  std::vector<double> forecasts, weights;
  // For each regressor and then the calendar: whether it has an effect; and for each step, how
  // much.
  std::vector<bool> used;
  std::vector<double> contributions;
  std::vector<std::string> patterns;
  // For each step, what each of the seasons adds.
  std::vector<double> profiles;
};

// `steps` count from the last row of y, and `drivers` reach as far. Periods that begin with NaN are
// found from the values. Quantiles are in the data's units, but not yet floored or rounded.
Support forecast_series(const Combiner& combiner, Input y, Input periods, const Drivers& drivers,
                        Options options, Steps steps, const Combination& out,
                        Explanation* explanation = nullptr);

}  // namespace lagwise::forecast
