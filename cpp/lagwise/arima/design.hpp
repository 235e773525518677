// A series made ready for the likelihood: transformed, differenced, and in units of its own.
// All that does not depend on the ARMA coefficients is done here, once.
#pragma once

#include <utility>
#include <vector>

#include "lagwise/arima/order.hpp"
#include "lagwise/arima/scale.hpp"

namespace lagwise {

// How gaps enter the likelihood. Both routes give one value.
enum class Route : std::uint8_t {
  pulses,     // a regressor per gap in the O(r) filter (Gómez, Maravall and Peña 1999)
  covariance  // the O(r²) filter, which steps over them
};

// The cheaper route, and about how many multiplications it takes a step.
std::pair<Route, double> cheaper_route(double rank, double level_rank, double gaps);

// Without the missing values at either end.
Input trimmed(Input y);

struct Design {
  // `skip` marks regressors (the constant first) to leave out even if they look independent.
  // Those with a number in `beta`, which may be empty, have that coefficient.
  Design(Input y, Table<const double> x, const Order& order, BoxCox scale, Route gaps_route,
         const std::vector<bool>& skip, Input beta);

  Route route;
  std::vector<double> levels;  // z, from the first observation to the last; NaN at gaps
  size_t n = 0;                // the number of differences
  size_t nobs = 0;             // ...less those spent on gaps
  double log_jacobian = 0;

  // n rows of `width`: the least-squares residual of the differences, with mean square 1; an
  // orthonormal basis of the differenced regressors; the differenced pulses, in time order.
  // Gaps are filled with plausible values, which cancel out of the likelihood.
  std::vector<double> columns;
  size_t width = 1;
  std::vector<double> held;          // the given part of β
  std::vector<size_t> kept;          // the regressors that the basis spans
  std::vector<size_t> pulse_starts;  // the first row at which each pulse is non-zero

  // Which differences come from observed values alone; empty if there are no gaps.
  std::vector<bool> complete;

  double unit = 1;        // of the residual, on the scale of z
  double resolution = 0;  // the rounding error of z
  bool exact = false;     // the differences and regressors explain everything

  bool has_gaps() const { return nobs < n || gaps_ > 0; }
  // The coefficients of the regressors that add up to a combination of the basis.
  void from_basis(Output weights) const;
  // The least-squares fit that was taken out of the differences, in the basis.
  std::vector<double> least_squares;

 private:
  std::vector<size_t> account_for_gaps(Input y, const Order& order, BoxCox scale);
  std::vector<double> differences(std::vector<double> column, const Order& order) const;
  void subtract_held(Table<const double> x, const Order& order);
  void add_pulses(const std::vector<size_t>& gaps, const Order& order);

  size_t gaps_ = 0;
  std::vector<std::vector<double>> triangle_;  // column j of R, where regressors = basis R
};

}  // namespace lagwise
