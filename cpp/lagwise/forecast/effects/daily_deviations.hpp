// How far each day, or each week of weekly data, lies from its like in the weeks around it.
#pragma once

#include <vector>

#include "lagwise/forecast/effects/effects.hpp"

namespace lagwise::forecast {

// Unit u is the day or the week that begins on the day first + u × span.
struct DailyDeviations {
  static constexpr Position kMostWeeksAround = 7;

  DailyDeviations(const Drivers& drivers, const Effects& effects, Position weeks_around = 3);

  // Perhaps negative, or beyond the last unit.
  Position unit_of(Day day) const {
    return (day < first ? day - first - span + 1 : day - first) / span;
  }

  Day span, first;
  // Whether deviations are shares of the usual value, and not amounts.
  bool proportional = false;
  // For each past unit; NaN where unknown.
  std::vector<double> deviations;
  // Their standard deviation on ordinary days; zero if there are too few.
  double noise = 0;
  // The same around each past unit, where that is more.
  std::vector<double> local_noise;
  // The deviation that would take each day of the week to the quietest one: by unit % 7, and by
  // position modulo its size. Both are empty if the days of the week hardly differ.
  std::vector<double> to_quietest, to_quietest_by_position;

 private:
  void compare_weekdays(const Drivers& drivers, const Effects& effects,
                        const std::vector<double>& usual);
};

}  // namespace lagwise::forecast
