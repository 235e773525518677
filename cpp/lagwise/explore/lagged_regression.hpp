// Least squares of a series on its own lags, from cross-products that cost O(n · lags) to form.
#pragma once

#include <algorithm>
#include <vector>

#include "lagwise/types.hpp"

namespace lagwise {

// The unbroken stretches of observed values.
std::vector<Input> observed_runs(Input x);

// The number of values in these runs that come with `lags` earlier ones.
size_t complete_rows(const std::vector<Input>& runs, size_t lags);

// Sums of products of the columns x[t], x[t - 1], …, x[t - lags], followed by some others, over
// the times t at which all those lags were observed.
class CrossProducts {
 public:
  // Each of the `others` is as long as x, and is observed wherever x is.
  CrossProducts(Input x, size_t lags, const std::vector<Input>& others);

  size_t rows() const { return rows_; }
  size_t columns() const { return size_; }
  size_t other(size_t i) const { return lags_ + 1 + i; }
  double operator()(size_t i, size_t j) const {
    return sums_[(std::max(i, j) * size_) + std::min(i, j)];
  }

  // Adds weight · row rowᵀ.
  void add(Input row, double weight);

 private:
  double& at(size_t i, size_t j) { return sums_[(i * size_) + j]; }
  void add_run(Input run, const std::vector<Input>& others);

  size_t lags_;
  size_t size_;
  size_t rows_ = 0;
  std::vector<double> sums_;  // the lower triangle
};

// The regressions of x[t] on the first one, two, … of the chosen columns, all from one Cholesky
// factorisation.
class NestedFits {
 public:
  NestedFits(const CrossProducts& products, const std::vector<size_t>& columns);

  // What is left with the first `count` columns; exactly zero if that is within rounding.
  double residual_squares(size_t count) const;
  // The last column's coefficient; NaN if the others determine that column.
  double last_coefficient() const { return projections_.back() / last_pivot_; }
  // That coefficient over its standard error, for errors of unit variance.
  double last_projection() const { return last_pivot_ > 0 ? projections_.back() : kMissing; }

 private:
  double total_;
  double last_pivot_ = 0;
  std::vector<double> projections_;  // of x[t] on each column, made orthonormal to those before
};

// The columns 1 and t, the latter scaled to [-1/2, 1/2].
struct TrendColumns {
  std::vector<double> ones, times;

  explicit TrendColumns(size_t n);
  std::vector<Input> first(size_t count) const;
};

// out[k] = the last coefficient of y[t] regressed on a constant and k lags, over every row that
// has them. Returns the number of observed values.
size_t regression_partial_autocorrelation(Input y, Output out);

}  // namespace lagwise
