// A stationary ARMA process with unit innovation variance: polynomials and autocovariances.
#pragma once

#include <vector>

#include "lagwise/arima/numbers.hpp"
#include "lagwise/arima/order.hpp"

namespace lagwise {
inline namespace LAGWISE_TARGET {

// The next value of a recursion: start + Σ weight x[t - lag], where `now` points at x[t].
template <class T, class Weights>
T extend(const Weights& terms, const T* now, T start = T(0.0)) {
  for (const auto& term : terms) start = add_product(T(term.weight), *(now - term.lag), start);
  return start;
}

// Runs the recursion over x in place, from rest: x ← x / (1 - Σ weight B).
template <class T, class Weights>
void integrate(const Weights& terms, T* x, size_t n) {
  for (size_t t = 1; t < n; ++t) {
    T sum = x[t];
    for (const auto& term : terms) {
      if (term.lag <= t) sum = add_product(T(term.weight), x[t - term.lag], sum);
    }
    x[t] = sum;
  }
}

// Levinson's step from order k to k + 1; the new reflection coefficient is in phi[k].
template <class T>
void step_up(T* phi, size_t k) {
  for (size_t i = 0; 2 * i < k; ++i) {
    const T front = phi[i], back = phi[k - 1 - i];
    phi[i] = subtract_product(phi[k], back, front);
    phi[k - 1 - i] = subtract_product(phi[k], front, back);
  }
}

// Turns AR coefficients into reflection coefficients κ, in place. Returns ∏ (1 - κ²), the
// innovations' share of the variance, or NaN if the polynomial is not stationary.
template <class T>
T step_down(T* phi, size_t p) {
  T share(1.0);
  for (size_t k = p; k-- > 0;) {
    const T remaining = (T(1.0) - phi[k]) * (T(1.0) + phi[k]), scale = T(1.0) / remaining;
    if (!every(rounded(remaining) > 0.0)) return T(kMissing);
    for (size_t i = 0; 2 * i < k; ++i) {
      const T front = phi[i], back = phi[k - 1 - i];
      phi[i] = add_product(phi[k], back, front) * scale;
      phi[k - 1 - i] = add_product(phi[k], front, back) * scale;
    }
    share = share * remaining;
  }
  return share;
}

template <class T>
class Arma {
 public:
  Order order;
  Terms<T> ar;  // w[t] = Σ ar w[t - lag] + Σ ma ε[t - lag]
  Terms<T> ma;  // includes the 1 at lag 0
  // 1 / ∏ (1 - κ²). Rounding errors in the filters grow in proportion. NaN if not stationary.
  T ar_gain;

  template <class U>
  void assign(const Order& shape, const U* coefficients) {
    order = shape;
    const U *phi = coefficients, *theta = phi + order.p;
    const U *seasonal_phi = theta + order.q, *seasonal_theta = seasonal_phi + order.P;
    ar.clear();
    ma.assign(1, {T(1.0), 0});
    multiply(ar, phi, order.p, seasonal_phi, order.P, -1.0);
    multiply(ma, theta, order.q, seasonal_theta, order.Q, 1.0);
    reflections_.assign(order.ar_degree(), T(0.0));
    for (const auto& [weight, lag] : ar) reflections_[lag - 1] = reflections_[lag - 1] + weight;
    ar_gain = T(1.0) / step_down(reflections_.data(), reflections_.size());
  }

  // γ[0..lags]: those of the AR part, convolved with those of the MA part.
  void autocovariances(T* gamma, size_t lags) {
    const size_t q = order.ma_degree();
    moving_.assign(std::max(q, lags) + 1, T(0.0));
    for (const auto& a : ma) {
      for (const auto& b : ma) {
        if (a.lag > b.lag) continue;
        moving_[b.lag - a.lag] = add_product(a.weight, b.weight, moving_[b.lag - a.lag]);
      }
    }
    if (ar.empty()) {
      std::copy_n(moving_.data(), lags + 1, gamma);
      return;
    }
    const T* g = ar_autocovariances(lags + q);
    for (size_t k = 0; k <= lags; ++k) gamma[k] = moving_[0] * g[k];
    for (size_t h = 1; h <= q; ++h) {
      const T m = moving_[h];
      if (every(rounded(m) == 0.0)) continue;
      for (size_t k = 0; k <= lags; ++k) {
        gamma[k] = add_product(m, g[k + h] + g[k > h ? k - h : h - k], gamma[k]);
      }
    }
  }

  // The AR terms with the differencing multiplied in.
  Terms<T> level_terms(const Terms<double>& delta) const {
    Terms<T> terms = ar;
    for (const auto& d : delta) {
      terms.push_back({T(d.weight), d.lag});
      for (const auto& a : ar) terms.push_back({a.weight * T(-d.weight), a.lag + d.lag});
    }
    return terms;
  }

  // The first n values of Σ ma B / (1 - Σ terms B) applied to the shocks, which zeros follow.
  std::vector<T> response(const Terms<T>& terms, Input shocks, size_t n) const {
    std::vector<T> y(n, T(0.0));
    for (const auto& [weight, lag] : ma) {
      for (size_t t = lag; t < std::min(n, lag + shocks.size()); ++t) {
        y[t] = add_product(weight, T(shocks[t - lag]), y[t]);
      }
    }
    integrate(terms, y.data(), n);
    return y;
  }

  // Changes the first unit shocks into those that take the AR part from rest to a draw from its
  // stationary distribution: value k is its Levinson prediction of order k, plus that error.
  void start_stationary(Output shocks) const {
    std::vector<T> predictor = reflections_, x(std::min(predictor.size(), shocks.size()));
    T variance = ar_gain;
    for (size_t k = 0; k < x.size(); ++k) {
      x[k] = T(std::sqrt(rounded(variance)) * shocks[k]);
      for (size_t j = 0; j < k; ++j) x[k] = add_product(predictor[j], x[k - 1 - j], x[k]);
      T shock = x[k];
      for (const auto& [weight, lag] : ar) {
        if (lag <= k) shock = subtract_product(weight, x[k - lag], shock);
      }
      shocks[k] = rounded(shock);
      variance = variance * (T(1.0) - predictor[k]) * (T(1.0) + predictor[k]);
      step_up(predictor.data(), k);
    }
  }

 private:
  // Appends the terms of (1 ± Σ plain B)(1 ± Σ seasonal B^s). A lag may come twice.
  template <class U>
  void multiply(Terms<T>& terms, const U* plain, size_t n, const U* seasonal, size_t m,
                double sign) const {
    for (size_t j = m; j > 0; --j) {
      const T outer(seasonal[j - 1]);
      terms.push_back({outer, j * order.s});
      for (size_t i = 0; i < n; ++i) {
        terms.push_back({outer * T(plain[i] * sign), (j * order.s) + i + 1});
      }
    }
    for (size_t i = n; i > 0; --i) terms.push_back({T(plain[i - 1]), i});
  }

  // Levinson's recursion run forward from the reflection coefficients, then the AR recursion.
  const T* ar_autocovariances(size_t lags) {
    const size_t p = reflections_.size();
    pure_.resize(std::max(lags, p) + 1);
    predictor_ = reflections_;
    pure_[0] = ar_gain;
    for (size_t k = 0; k < p; ++k) {
      step_up(predictor_.data(), k);
      T sum(0.0);
      for (size_t j = 0; j <= k; ++j) sum = add_product(predictor_[k - j], pure_[j], sum);
      pure_[k + 1] = sum;
    }
    for (size_t k = p + 1; k <= lags; ++k) pure_[k] = extend(ar, &pure_[k]);
    return pure_.data();
  }

  std::vector<T> reflections_, predictor_, pure_, moving_;
};

// Double-double is needed for the first r + 1 steps when AR roots are close to the unit circle...
template <class T>
bool start_is_delicate(const Arma<T>& arma) {
  return !every(arma.ar_gain < 1e4);
}

// ...and for all n steps when the MA polynomial nearly has a repeated root at ±1. The bound is on
// the square root of the covariance matrix's smallest eigenvalue.
template <class T>
bool all_is_delicate(const Arma<T>& arma, size_t n) {
  constexpr double kSmallest = 1e-5;
  const double resolution = 1.0 / static_cast<double>(n);
  if (resolution * resolution > kSmallest) return false;
  for (const bool alternate : {false, true}) {
    T value(0.0), slope(0.0);
    for (const auto& [weight, lag] : arma.ma) {
      const T term = alternate && lag % 2 == 1 ? -weight : weight;
      value += term;
      slope += term * static_cast<double>(lag);
    }
    if (!every(xsimd::abs(value) + (xsimd::abs(slope) * resolution) > kSmallest)) return true;
  }
  return false;
}

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
