// What regressors and the calendar do to a series. The members forecast the series without it.
#pragma once

#include <string>
#include <vector>

#include "lagwise/forecast/calendar_seasons.hpp"
#include "lagwise/forecast/effects/dates.hpp"

namespace lagwise::forecast {

// What is known of each position of a series and of its future.
struct Drivers {
  // May have no columns. NaN is missing.
  Table<const double> regressors;
  // The local day of each position; may be empty.
  Indices days;
  // Rows of a day and the number of its holiday, in the order of days.
  Table<const std::int64_t> holidays;

  // The usual number of days from one position to the next; 1 for a day or less.
  Day span() const {
    return days.size() < 2
               ? 1
               : std::max<Day>((days.back() - days.front()) / (std::ssize(days) - 1), 1);
  }
};

// At one future position, the series is factor × (adjusted series) + shift, give or take the
// standard deviations of those two.
struct Effect {
  double factor = 1, shift = 0, factor_spread = 0, shift_spread = 0;
};

class Effects {
 public:
  // `ahead` positions follow y. Effects may be proportional if the data are `nonnegative`.
  Effects(Input y, Position ahead, const Drivers& drivers, bool nonnegative);

  // Takes the effect of one source out of the past, or puts it into the future. The sources are the
  // regressors, then the calendar. A past value that says too little of the rest becomes missing.
  void scale(Position t, size_t source, double factor, double spread = 0);
  void shift(Position t, size_t source, double amount, double spread = 0);
  // Cuts back the largest factor of each step at which all together pass this one.
  void limit(double factor);
  // In the data's units, what each source adds to an adjusted value h steps ahead.
  std::vector<double> contributions(Position h, double adjusted_value) const;

  Position size() const { return std::ssize(adjusted); }
  Position stop() const { return size() + std::ssize(future); }
  size_t calendar() const { return used.size() - 1; }

  bool nonnegative;
  std::vector<double> adjusted;
  // For each past position, the product of the factors that were taken out.
  std::vector<double> past_factors;
  std::vector<Effect> future;
  // For each source, whether it has any effect.
  std::vector<bool> used;
  // The patterns that were found in the calendar, in words.
  std::vector<std::string> patterns;

 private:
  struct Change {
    size_t source;
    double factor, shift;
  };
  std::vector<std::vector<Change>> changes_;  // by step, in the order in which they were found
};

// Each finds its effects in what the ones before it have left.
void find_closures(const Drivers& drivers, Effects& effects);
void find_regression(const Drivers& drivers, const Seasons& seasons, Effects& effects);
void find_stretches(const Drivers& drivers, Effects& effects);
void find_events(const Drivers& drivers, Effects& effects);

// All of those in turn; or none, if they would leave too few values or absurdly large ones.
Effects find_effects(Input y, const Drivers& drivers, Input periods, Position ahead,
                     bool nonnegative);

}  // namespace lagwise::forecast
