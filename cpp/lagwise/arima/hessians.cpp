#include "lagwise/arima/hessians.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace lagwise {
namespace {

// Summed in order, so that trailing zeros do not change the rounding.
double ordered_dot(Input a, Input b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

// Gauss-Jordan elimination, which a positive definite matrix allows without pivoting.
void invert_damped(Table<double> A, double share) {
  for (size_t j = 0; j < A.rows; ++j) A[j][j] += (share * A[j][j]) + 1;
  for (size_t j = 0; j < A.rows; ++j) {
    const double scale = 1 / std::exchange(A[j][j], 1.0);
    for (double& value : A[j]) value *= scale;
    for (size_t i = 0; i < A.rows; ++i) {
      if (i == j) continue;
      const double weight = std::exchange(A[i][j], 0.0);
      for (size_t c = 0; c < A.columns; ++c) A[i][c] -= weight * A[j][c];
    }
  }
}

Step newton_step(Table<const double> H, Input g, double radius, Output s) {
  for (size_t i = 0; i < s.size(); ++i) s[i] = -ordered_dot(H[i], g);
  const double length = std::sqrt(ordered_dot(s, s)), promise = -ordered_dot(s, g);
  if (length <= radius) return {length, promise};
  for (double& value : s) value *= radius / length;
  return {radius, promise};
}

void bfgs_update(Table<double> H, Input s, Input g, Input next, double promise, Output work) {
  const size_t k = s.size();
  const Output y = work.first(k), u = work.subspan(k, k);
  for (size_t i = 0; i < k; ++i) y[i] = next[i] - g[i];
  // Move y towards H⁻¹s = -fraction · g until sᵀy is at least a fifth of what H expects.
  const double fraction = -ordered_dot(s, g) / promise, expected = fraction * fraction * promise;
  double curvature = ordered_dot(s, y);
  if (const double least = 0.2 * expected; curvature < least) {
    const double share = (expected - least) / (expected - curvature);
    for (size_t i = 0; i < k; ++i) y[i] = (share * y[i]) - ((1 - share) * fraction * g[i]);
    curvature = least;
  }
  // H += u sᵀ + s uᵀ, with u = (1 + yᵀHy / sᵀy) s / (2 sᵀy) - H y / sᵀy.
  for (size_t i = 0; i < k; ++i) u[i] = ordered_dot(H[i], y) / curvature;
  const double along = (1 + ordered_dot(u, y)) / (2 * curvature);
  for (size_t i = 0; i < k; ++i) u[i] = (along * s[i]) - u[i];
  for (size_t i = 0; i < k; ++i) {
    for (size_t j = 0; j < k; ++j) H[i][j] += (u[i] * s[j]) + (s[i] * u[j]);
  }
}

}  // namespace lagwise
