// Small symmetric positive definite systems.
#pragma once

#include <algorithm>
#include <cmath>

#include "lagwise/types.hpp"

namespace lagwise::forecast {

// Overwrites the lower triangle of A with L, where A = L Lᵀ.
inline void factorise(Table<double> a) {
  for (size_t i = 0; i < a.rows; ++i) {
    for (size_t j = 0; j <= i; ++j) {
      double sum = a[i][j];
      for (size_t k = 0; k < j; ++k) sum -= a[i][k] * a[j][k];
      a[i][j] = i == j ? std::sqrt(std::max(sum, (1e-14 * a[i][i]) + 1e-200)) : sum / a[j][j];
    }
  }
}

// b = L⁻¹ b
inline void solve_lower(Table<double> l, Output b) {
  for (size_t i = 0; i < b.size(); ++i) {
    for (size_t k = 0; k < i; ++k) b[i] -= l[i][k] * b[k];
    b[i] /= l[i][i];
  }
}

// b = A⁻¹ b, from the lower triangle of A, which is left factorised.
inline void solve_positive(Table<double> a, Output b) {
  factorise(a);
  solve_lower(a, b);
  for (size_t i = b.size(); i-- > 0;) {
    for (size_t k = i + 1; k < b.size(); ++k) b[i] -= a[k][i] * b[k];
    b[i] /= a[i][i];
  }
}

}  // namespace lagwise::forecast
