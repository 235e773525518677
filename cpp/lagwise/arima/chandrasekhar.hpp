// The Kalman filter of a stationary ARMA process in O(r) a step (Morf, Sidhu and Kailath 1974).
//
// The state a holds the forecasts of the next r values; T shifts it up and appends the AR
// combination. From a stationary start the state's covariance changes by M L Lᵀ each step, so it
// is never formed:
//
//   v = w - a[0]      a' = T a + K v / F      z = L[0]
//   K' = K + (T L) M z      L' = T L - K z / F      F' = F + M z²      M' = M F / F'
#pragma once

#include "lagwise/arima/arma.hpp"

namespace lagwise {
inline namespace LAGWISE_TARGET {

// The part of the filter that does not depend on the data. It lives in the caller's `memory`.
template <class T>
struct Gains {
  size_t r;
  std::span<const Term<T>> ar;
  T* K;  // covariances of the next r values with the innovation
  T* L;
  T F;  // the innovation's variance
  T inverse;
  T M;

  Gains(Arma<T>& arma, std::vector<T>& memory) : Gains(arma.order.rank(), arma.ar, memory) {
    arma.autocovariances(L, r);
    F = L[0];
    inverse = T(1.0) / F;
    M = -inverse;
    for (size_t i = 0; i < r; ++i) K[i] = L[i] = L[i + 1];
  }

  // Carries on from a filter of higher precision.
  Gains(const Gains<DoubleDouble<T>>& from, const Arma<T>& arma, std::vector<T>& memory)
      : Gains(from.r, arma.ar, memory) {
    F = rounded(from.F);
    inverse = rounded(from.inverse);
    M = rounded(from.M);
    for (size_t i = 0; i < r; ++i) {
      K[i] = rounded(from.K[i]);
      L[i] = rounded(from.L[i]);
    }
  }

  void advance() { advance(K, L, r, extend(ar, L + r)); }
  bool steady() const { return steady(L, r); }

  // One step, on K and L or on copies of them; `next` is the value that T appends to L.
  void advance(T* k, T* l, size_t n, T next) {
    const T z = l[0], grow = M * z, shrink = z * inverse;
    const auto move = [&](size_t i, T shifted) {
      const T old = k[i];
      k[i] = add_product(shifted, grow, old);
      l[i] = subtract_product(old, shrink, shifted);
    };
    for (size_t i = 0; i + 1 < n; ++i) move(i, l[i + 1]);
    move(n - 1, next);
    const T before = M * F;
    F = add_product(grow, z, F);
    inverse = T(1.0) / F;
    M = before * inverse;
  }

  // Whether further steps would change K and F by less than rounding.
  bool steady(const T* l, size_t n) const {
    const auto weight = xsimd::abs(rounded(M)), limit = rounded(F) * 1e-17;
    for (size_t i = 0; i < n; ++i) {
      if (!every(rounded(l[i]) * rounded(l[i]) * weight < limit)) return false;
    }
    return true;
  }

 private:
  Gains(size_t rank, const Terms<T>& terms, std::vector<T>& memory) : r(rank), ar(terms) {
    memory.resize((2 * r) + 1);
    K = memory.data();
    L = K + r;
  }
};

// The AR combination of a state: dense if its size R is known, else sparse.
template <class T, size_t R>
class Recursion {
 public:
  explicit Recursion(std::span<const Term<T>> terms) : terms_(terms) {
    for (size_t i = 0; i != R; ++i) {
      T sum(0.0);
      for (const auto& term : terms) sum = term.lag == R - i ? sum + term.weight : sum;
      weights_[i] = sum;
    }
  }

  T next(const T* end) const {
    if constexpr (R == 0) return extend(terms_, end);
    const T* a = end - R;
    T sum = weights_[0] * a[0];
    for (size_t i = 1; i < R; ++i) sum = add_product(weights_[i], a[i], sum);
    return sum;
  }

 private:
  std::span<const Term<T>> terms_;
  T weights_[R + 1];
};

// How many steps pass between tests for the steady state.
inline constexpr size_t kStretch = 16;

// a ← T a + gain · scale, where `next` is the value that T appends.
template <class T, class Gain>
void update_state(T* a, size_t r, T next, const Gain* gain, T scale) {
  const auto at = [gain](size_t i) {
    if constexpr (std::is_same_v<T, Gain>) {
      return gain[i];
    } else {
      return rounded(gain[i]);
    }
  };
  for (size_t i = 0; i + 1 < r; ++i) a[i] = add_product(at(i), scale, a[i + 1]);
  a[r - 1] = add_product(at(r - 1), scale, next);
}

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
