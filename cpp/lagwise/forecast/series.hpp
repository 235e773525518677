// A series made ready for the members: standardised, without gaps or outliers, on three scales.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "lagwise/forecast/calendar_seasons.hpp"

namespace lagwise::forecast {

enum class Transform : std::uint8_t { plain, root, log };

// The values x on one scale, from some position on, with the mean of any window in constant time.
//
// With the data's zero at x = -1 / κ, the scales are (2 / κ)(√(1 + κx) - 1) and log(1 + κx) / κ.
// Both are x itself at κ = 0: for signed data, and in the limit for data far from zero.
class Scaled {
 public:
  Scaled() = default;
  Scaled(Input x, Position first, Transform transform, double kappa);

  Position first() const { return first_; }
  double operator[](Position t) const { return values_[t - first_]; }
  Input window(Position start, Position stop) const {
    return Input(values_).subspan(start - first_, stop - start);
  }
  double sum(Position start, Position stop) const {
    return sums_[stop - first_] - sums_[start - first_];
  }
  double mean(Position start, Position stop) const {
    return sum(start, stop) / static_cast<double>(stop - start);
  }
  double forward(double x) const;
  double inverse(double z) const {
    if (transform_ == Transform::plain) return z;
    if (transform_ == Transform::log) return std::expm1(std::min(kappa_ * z, 200.0)) / kappa_;
    const double above_zero = std::max(z, -2 / kappa_);
    return above_zero * (1 + (kappa_ * above_zero / 4));
  }

 private:
  Transform transform_ = Transform::plain;
  double kappa_ = 0;
  Position first_ = 0;
  std::vector<double> values_, sums_;
};

struct Options {
  // Whether forecasts stay at or above zero; by default, if the data do.
  std::optional<bool> nonnegative;
  bool outliers = true;
  // Whether the values are small counts, before any effects were taken out; by default, as y says.
  std::optional<bool> counts = std::nullopt;
};

bool never_negative(Input y);
bool are_small_counts(Input y);

// Positions count from the first value that is kept. At least one value of y is observed.
struct Series {
  Series(Input y, Input periods, const Options& options);

  const Scaled& on(Transform transform) const { return scales[static_cast<size_t>(transform)]; }
  const Scaled& plain() const { return scales[0]; }
  double in_units(double x) const { return centre + (unit * x); }

  Seasons seasons;
  // x = (y - centre) / unit, and κ = unit / centre if the data cannot be negative.
  double centre = 0, unit = 1, kappa = 0;
  bool nonnegative = false;
  // The size of 1 in x if the values are small counts, whose forecasts are rounded; else zero.
  double count = 0;
  // Rows of y before position 0; and the rows after the last position, missing or outliers.
  Position skipped = 0, lead = 0;
  // Values before `first` serve only the longest season, and have only the plain scale.
  Position first = 0, size = 0;
  double lowest = 0, highest = 0;
  std::array<Scaled, 3> scales;
  // Whether each value is the data's own, and not imputed.
  std::vector<std::uint8_t> observed;
  // x with its outliers, up to the last observed row.
  std::vector<double> raw;
  std::vector<Position> outliers;
};

}  // namespace lagwise::forecast
