// The seasons that the forecaster works with.
#pragma once

#include <cstddef>
#include <string>

#include "lagwise/types.hpp"

namespace lagwise::forecast {

// A row of a series, or a distance between rows. It may lie before the start or after the end.
using Position = std::ptrdiff_t;

// The number or the next, whichever is odd, as the width of a centred window is.
constexpr Position odd(Position count) { return count + 1 - (count % 2); }

// A period in steps, which need not be whole: a year is 52.18 weeks. The default is no season.
struct Season {
  double period = 1;
  // Lags are multiples of this, so that a year ago is the same day of the week.
  Position alignment = 1;

  // The distance to the same place k cycles ago. Rounding each k anew follows leap days and
  // week 53.
  Position lag(Position k) const { return lag(k, multiples()); }
  // The same for a loop, which divides only once.
  Position lag(Position k, double each) const {
    return alignment *
           static_cast<Position>((static_cast<double>(k) * each) + (k < 0 ? -0.5 : 0.5));
  }
  double multiples() const {
    return alignment == 1 ? period : period / static_cast<double>(alignment);
  }
  Position length() const { return lag(1); }
  bool whole() const { return static_cast<double>(length()) == period; }
  bool exists() const { return period > 1; }
  // The fewest cycles back, perhaps negative, that lead from position t to before `end`.
  Position cycles_back(Position t, Position end) const {
    auto k = static_cast<Position>(static_cast<double>(t - end) / period) - 1;
    while (t - lag(k) >= end) ++k;
    return k;
  }
  std::string name() const;
  bool operator==(const Season&) const = default;
};

// For hours these are the day, the week and the year; for days the week, the year and the year; for
// months the year three times. Each stands in for the next where there are too few.
struct Seasons {
  Season first, second, longest;

  // From candidate periods, in any order and padded with zeros, for a series of n values.
  static Seasons of(Input periods, Position n);
  // The longest one below the longest, if there is one.
  Season inner() const { return second != longest ? second : first != longest ? first : Season{}; }
  // Those that the first n values can carry.
  Seasons within(Position n) const;
};

}  // namespace lagwise::forecast
