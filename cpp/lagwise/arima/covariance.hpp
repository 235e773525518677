// The Kalman filter of the undifferenced series in covariance form: O(r²) a step, any gaps.
//
// V is the covariance of the next r values given the past. With F = V[0][0] and K the rest of the
// first column, an observation moves the forecasts by gain · v, where gain = K / F, and
//
//   V'[i][j] = V[i+1][j+1] - gain[i] K[j].
//
// A gap has no gain. An observation that fixes a diffuse unknown has that unknown's gain, and
// takes away a further (K[i] - gain[i] F) gain[j]. A forecast is a step over a gap.
#pragma once

#include "lagwise/arima/chandrasekhar.hpp"
#include "lagwise/arima/diffuse.hpp"

namespace lagwise {
inline namespace LAGWISE_TARGET {

template <class T>
class Covariance {
 public:
  size_t r;
  Terms<T> ar;       // with the differencing multiplied in
  std::vector<T> V;  // the lower triangle of (r + 1) × (r + 1); the last row is work space
  Diffuse diffuse;
  // Of the last step:
  T F;
  std::vector<T> K, gain;
  const Diffuse::Fixed* fixed = nullptr;

  Covariance(const Arma<T>& arma, const Terms<double>& delta, Diffuse start)
      : r(arma.order.level_rank()),
        ar(arma.level_terms(delta)),
        diffuse(std::move(start)),
        F(0.0),
        K(r),
        gain(r),
        cross_(r + 1, T(0.0)) {
    static constexpr double impulse[] = {1};
    const std::vector<T> psi = arma.response(ar, impulse, arma.order.ma_degree() + 1);
    for (const auto& [weight, lag] : arma.ma) {
      for (size_t h = 0; h <= lag; ++h) cross_[h] = add_product(weight, psi[lag - h], cross_[h]);
    }
  }

  // Takes over from the fast filter. For the differenced values,
  // V[i+1][j+1] = V[i][j] + M L[i] L[j] + K[i] K[j] / F; undoing the differences gives ours.
  void start_from(const Gains<T>& from, const Terms<double>& delta) {
    std::vector<T>& L = gain;
    for (size_t i = 0; i < r; ++i) {
      K[i] = i < from.r ? from.K[i] : extend(from.ar, &K[i]);
      L[i] = i < from.r ? from.L[i] : extend(from.ar, &L[i]);
    }
    V.assign((r + 1) * (r + 1), T(0.0));
    for (size_t j = 0; j < r; ++j) row(0)[j] = j == 0 ? from.F : K[j - 1];
    for (size_t i = 0; i + 1 < r; ++i) {
      const T l = from.M * L[i], k = from.inverse * K[i];
      const T* above = row(i);
      T* next = row(i + 1);
      next[0] = K[i];
      for (size_t j = 0; j + 1 < r; ++j) {
        next[j + 1] = add_product(l, L[j], add_product(k, K[j], above[j]));
      }
    }
    if (delta.empty()) return;
    integrate_columns(delta);
    for (size_t i = 0; i < r; ++i) {
      for (size_t j = 0; j < i; ++j) std::swap(row(i)[j], row(j)[i]);
    }
    integrate_columns(delta);
  }

  void step(bool observed) {
    append_row();
    F = V[0];
    for (size_t i = 0; i < r; ++i) K[i] = row(i + 1)[0];
    fixed = observed && diffuse.touches_current() ? &diffuse.fix() : nullptr;
    const T inverse = observed ? T(1.0) / F : T(0.0);
    for (size_t i = 0; i < r; ++i) gain[i] = fixed ? T(fixed->gain[i]) : K[i] * inverse;
    const T* k = K.data();
    for (size_t i = 0; i < r; ++i) {
      const T g = gain[i];
      const T* from = row(i + 1) + 1;
      T* to = row(i);
      for (size_t j = 0; j <= i; ++j) to[j] = subtract_product(g, k[j], from[j]);
      if (!fixed) continue;
      const T excess = subtract_product(g, F, k[i]);
      for (size_t j = 0; j <= i; ++j) to[j] = subtract_product(excess, gain[j], to[j]);
    }
    if (!diffuse.unknowns().empty()) diffuse.advance();
  }

 private:
  T* row(size_t i) { return V.data() + (i * (r + 1)); }

  void integrate_columns(const Terms<double>& delta) {
    for (size_t i = 1; i < r; ++i) {
      for (const auto& [weight, lag] : delta) {
        if (lag > i) continue;
        const T w(weight);
        const T* from = row(i - lag);
        T* to = row(i);
        for (size_t j = 0; j < r; ++j) to[j] = add_product(w, from[j], to[j]);
      }
    }
  }

  // The covariances of the value r steps ahead, by the model's equation.
  void append_row() {
    T* last = row(r);
    for (size_t j = 0; j < r; ++j) last[j] = cross_[r - j];
    for (const auto& term : ar) {
      const T weight = term.weight;
      const size_t i = r - term.lag, n = r;
      const T* from = row(i);
      for (size_t j = 0; j <= i; ++j) last[j] = add_product(weight, from[j], last[j]);
      for (size_t j = i + 1; j < n; ++j) {
        last[j] = add_product(weight, from[((j - i) * (n + 1)) + i], last[j]);
      }
    }
    last[r] = extend(ar, last + r, cross_[0]);
  }

  std::vector<T> cross_;  // cov(θ(B) ε[t], y[t - h])
};

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
