// The map from the optimiser's point to a model's coefficients.
//
// Coefficients are listed as φ, θ, Φ, Θ, and then the denominators of any transfer functions. The
// point has one coordinate for each that is free. An AR polynomial or a denominator that is wholly
// free is given by the inverse tanh of its partial autocorrelations, so that every point is
// stationary. All other coordinates are the coefficients themselves.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/arima/order.hpp"

namespace lagwise {

// Neighbouring regressors that all pass through 1 / (1 - Σ δ B).
struct Denominator {
  size_t first, columns, degree;
};

// The number of their coefficients. Checks that their columns are among so many regressors.
inline size_t total_degree(std::span<const Denominator> denominators, size_t regressors) {
  size_t total = 0;
  for (const auto& [first, columns, degree] : denominators) {
    require(first <= regressors && columns <= regressors - first && degree <= Order::kLargest,
            "no such regressor");
    total += degree;
  }
  return total;
}

// One polynomial's place among the coefficients and in the point.
struct Polynomial {
  size_t first, size;
  size_t coordinate, free;
  // Its coefficients belong to lags that are this far apart.
  size_t spacing;
  bool moving_average;

  bool complete() const { return free == size; }
};

// By default every coefficient is free.
struct Parametrisation {
  // All coefficients: the values of the held ones (zero at an absent lag), and feasible values
  // for those that `free` marks.
  std::vector<double> coefficients;
  std::vector<std::int64_t> free;
  // The constant, then the regressors' coefficients; NaN where they are free.
  std::vector<double> beta;
  std::vector<Denominator> denominators;

  bool restricted() const { return !free.empty(); }
  bool is_free(size_t i) const { return free.empty() || free[i] != 0; }
  bool holds_beta(size_t j) const { return !beta.empty() && !std::isnan(beta[j]); }

  size_t size(const Order& order) const { return std::max(order.coefficients(), free.size()); }
  // The number of free ones among so many coefficients from the first.
  size_t count_free(size_t first, size_t count) const {
    if (free.empty()) return count;
    return count - static_cast<size_t>(std::ranges::count(Indices(free).subspan(first, count), 0));
  }
  size_t arma_coordinates(const Order& order) const { return count_free(0, order.coefficients()); }
  size_t coordinates(const Order& order) const { return count_free(0, size(order)); }

  void check(const Order& order, size_t regressors) const {
    const size_t total = order.coefficients() + total_degree(denominators, regressors);
    require(coefficients.size() == free.size() &&
                (free.size() == total || (free.empty() && denominators.empty())),
            "one value and one flag per coefficient");
    require(beta.empty() || beta.size() == 1 + regressors, "one value per regressor");
  }

  // Calls visit(polynomial) for the four ARMA polynomials.
  template <class Visit>
  void for_arma(const Order& order, const Visit& visit) const {
    Polynomial polynomial{};
    visit(next(polynomial, order.p, 1, false));
    visit(next(polynomial, order.q, 1, true));
    visit(next(polynomial, order.P, order.s, false));
    visit(next(polynomial, order.Q, order.s, true));
  }

  template <class Visit>
  void for_denominators(const Order& order, const Visit& visit) const {
    Polynomial polynomial{order.coefficients(), 0, arma_coordinates(order), 0, 1, false};
    for (const Denominator& each : denominators) visit(next(polynomial, each.degree, 1, false));
  }

 private:
  const Polynomial& next(Polynomial& last, size_t size, size_t spacing, bool moving_average) const {
    const size_t first = last.first + last.size, coordinate = last.coordinate + last.free;
    return last = {first, size, coordinate, count_free(first, size), spacing, moving_average};
  }
};

// x ← x / (1 - Σ δ B) in the denominators' columns, from rest. NaN stays, and counts as zero.
inline void divide(std::span<const Denominator> denominators, Input delta, Table<double> x) {
  for (const auto& [first, columns, degree] : denominators) {
    for (size_t t = 1; t < x.rows; ++t) {
      for (size_t lag = 1; lag <= std::min(degree, t); ++lag) {
        for (size_t j = first; j < first + columns; ++j) {
          if (const double past = x[t - lag][j]; !std::isnan(past))
            x[t][j] += delta[lag - 1] * past;
        }
      }
    }
    delta = delta.subspan(degree);
  }
}

}  // namespace lagwise
