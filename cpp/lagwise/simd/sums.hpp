// Sums over a series, on vector instructions. A missing value adds nothing.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "lagwise/simd/isa.hpp"
#include "lagwise/types.hpp"

namespace lagwise {

// The map y -> ((y - origin) - offset) / unit, which takes a series to mean zero and to a size
// near one. The mean is kept in two parts so that a large level costs no digits, and `unit` is a
// power of two so that dividing by it is exact. The default is the identity.
struct Scale {
  double origin = 0;
  double offset = 0;
  double unit = 1;

  double mean() const { return origin + offset; }
  bool operator==(const Scale&) const = default;
};

struct Summary {
  size_t count = 0;  // observed values
  Scale scale;
  double spread = 0;  // the largest distance from the first observed value

  // Whether values that are derived from these, and lie within `size` of each other, could differ
  // through rounding alone.
  bool only_rounding(double size) const {
    constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
    return size <= (8 * kEpsilon * std::abs(scale.origin)) + (1e-13 * spread);
  }
  bool varies() const { return !only_rounding(spread); }
};

// The polynomial in time that is taken out of a series first. Its value is its number of terms.
enum class Trend : std::uint8_t { none, constant, linear };

// y[t] = intercept + slope t
struct Line {
  double intercept = 0;
  double slope = 0;

  double operator()(size_t t) const { return intercept + (slope * static_cast<double>(t)); }
};

namespace kernel {
template <Isa>
struct Sums {
  static bool all_finite(Input y);
  static Summary summarise(Input y);
  static void standardise(Input y, Scale scale, Output out);
  static double dot(Input a, Input b);
  static void symmetric_product(Table<const double> matrix, Input x, Output out);
  static Line fit_line(Input y, const Summary& summary);
  static void residuals(Input y, Scale scale, Line line, Output out);
  static std::array<double, 3> power_sums(Input y, Scale scale);
  static double squared_distance(Input a, Input b);
  static void tabulate(Line line, Output out);
  static void lagged_products(Input a, Scale scale_a, Input b, Scale scale_b, Output out);
};
}  // namespace kernel

inline bool all_finite(Input y) {
  return dispatch([&]<Isa isa> { return kernel::Sums<isa>::all_finite(y); });
}

inline Summary summarise(Input y) {
  return dispatch([&]<Isa isa> { return kernel::Sums<isa>::summarise(y); });
}

// out = y, scaled, and zero where y is missing.
inline void standardise(Input y, Scale scale, Output out) {
  dispatch([&]<Isa isa> { kernel::Sums<isa>::standardise(y, scale, out); });
}

// Σ a[t] b[t], for series of one length with nothing missing.
inline double dot(Input a, Input b) {
  return dispatch([&]<Isa isa> { return kernel::Sums<isa>::dot(a, b); });
}

// out = A x, from the lower triangle of a symmetric A. Its rows may be longer than x.
inline void symmetric_product(Table<const double> matrix, Input x, Output out) {
  dispatch([&]<Isa isa> { kernel::Sums<isa>::symmetric_product(matrix, x, out); });
}

// The least-squares line through the scaled values.
inline Line fit_line(Input y, const Summary& summary) {
  return dispatch([&]<Isa isa> { return kernel::Sums<isa>::fit_line(y, summary); });
}

// y[t], scaled, less line(t), and NaN where y is missing.
inline std::vector<double> residuals(Input y, const Summary& summary, Line line) {
  std::vector<double> out(y.size());
  dispatch([&]<Isa isa> { kernel::Sums<isa>::residuals(y, summary.scale, line, out); });
  return out;
}

// Σ y[t]², Σ y[t]³ and Σ y[t]⁴, after scaling
inline std::array<double, 3> power_sums(Input y, Scale scale) {
  return dispatch([&]<Isa isa> { return kernel::Sums<isa>::power_sums(y, scale); });
}

inline double sum_of_squares(Input y, Scale scale) { return power_sums(y, scale)[0]; }

// Σ (a[t] - b[t])², for series of one length with nothing missing.
inline double squared_distance(Input a, Input b) {
  return dispatch([&]<Isa isa> { return kernel::Sums<isa>::squared_distance(a, b); });
}

// out[t] = line(t)
inline void tabulate(Line line, Output out) {
  dispatch([&]<Isa isa> { kernel::Sums<isa>::tabulate(line, out); });
}

// out[k] = Σ a[t] b[t - k] after scaling, for series of one length. Summed directly or by FFT,
// whichever costs less.
inline void lagged_products(Input a, Scale scale_a, Input b, Scale scale_b, Output out) {
  dispatch([&]<Isa isa> { kernel::Sums<isa>::lagged_products(a, scale_a, b, scale_b, out); });
}

}  // namespace lagwise
