// The shape of a seasonal ARIMA model:
//   (1 - Σ φ B)(1 - Σ Φ B^s)(1 - B)^d (1 - B^s)^D (z - Xβ) = (1 + Σ θ B)(1 + Σ Θ B^s) ε.
// Coefficients are listed as φ, θ, Φ, Θ. The first of β is the mean, or the drift if d + D = 1.
#pragma once

#include <algorithm>
#include <vector>

#include "lagwise/types.hpp"

namespace lagwise {

struct Order {
  size_t p = 0, d = 0, q = 0, P = 0, D = 0, Q = 0, s = 1;
  bool constant = false;

  static constexpr size_t kColumns = 8;
  static constexpr std::int64_t kLargest = 10'000;

  static Order from(Indices row) {
    require(row.size() == kColumns, "an order is p, d, q, P, D, Q, s, constant");
    require(std::ranges::all_of(row, [](auto v) { return v >= 0 && v <= kLargest; }) && row[6] > 0,
            "order out of range");
    const auto at = [row](size_t i) { return static_cast<size_t>(row[i]); };
    const Order order{at(0), at(1), at(2), at(3), at(4), at(5), at(6), row[7] != 0};
    require(order.level_rank() <= kLargest && order.d + order.D <= 8, "order out of range");
    return order;
  }

  size_t coefficients() const { return p + q + P + Q; }
  size_t ar_degree() const { return p + (s * P); }
  size_t ma_degree() const { return q + (s * Q); }
  // The number of values that differencing consumes.
  size_t lost() const { return d + (s * D); }
  // The state dimension r, for the differenced series and for the series itself.
  size_t rank() const { return std::max(ar_degree(), ma_degree() + 1); }
  size_t level_rank() const { return std::max(ar_degree() + lost(), ma_degree() + 1); }
  // The regressor that carries the mean or the drift.
  double trend(size_t t) const { return d + D == 0 ? 1.0 : static_cast<double>(t); }
};

// The recursion x[t] = Σ weight x[t - lag], by its non-zero terms.
template <class T>
struct Term {
  T weight;
  size_t lag;
};
template <class T>
using Terms = std::vector<Term<T>>;

// The δ of (1 - B)^d (1 - B^s)^D = 1 - Σ δ B.
inline Terms<double> differencing_terms(const Order& order) {
  std::vector<double> polynomial(order.lost() + 1);
  polynomial[0] = 1;
  for (size_t pass = 0; pass < order.d + order.D; ++pass) {
    const size_t lag = pass < order.d ? 1 : order.s;
    for (size_t i = order.lost(); i >= lag; --i) polynomial[i] -= polynomial[i - lag];
  }
  Terms<double> terms;
  for (size_t lag = 1; lag < polynomial.size(); ++lag) {
    if (polynomial[lag] != 0) terms.push_back({-polynomial[lag], lag});
  }
  return terms;
}

}  // namespace lagwise
