#include "lagwise/arima/roots.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

namespace lagwise {
namespace {

using Complex = std::complex<double>;
constexpr int kMostRounds = 60;
// The square of the last move that counts. Margins are judged to about a hundredth.
constexpr double kSettled = 1e-10;

// The zeros of f(z) = zⁿ + sign Σ cᵢ zⁿ⁻ⁱ. Durand and Kerner's iteration moves each guess zᵢ by
// -f(zᵢ) / Π (zᵢ - zⱼ), over all the other guesses j.
std::vector<Complex> inverse_roots(Input c, double sign) {
  if (c.size() == 1) return {-sign * c[0]};
  std::vector<Complex> zeros(c.size());
  Complex guess = 1;
  for (Complex& z : zeros) z = guess *= Complex(0.4, 0.85);  // distinct, and not symmetric
  for (int round = 0; round < kMostRounds; ++round) {
    double largest = 0;
    for (Complex& z : zeros) {
      Complex value = 1, others = 1;
      for (const double coefficient : c) value = (value * z) + (sign * coefficient);
      for (const Complex& other : zeros) others *= &other == &z ? 1.0 : z - other;
      const Complex move = value * std::conj(others) / (std::norm(others) + 1e-300);
      z -= move;
      largest = std::max(largest, std::norm(move));
    }
    if (largest < kSettled) break;
  }
  return zeros;
}

}  // namespace

RootMargins root_margins(Input phi, Input theta) {
  const std::vector<Complex> ar = inverse_roots(phi, -1), ma = inverse_roots(theta, 1);
  const auto size = [](Complex z) { return std::sqrt(std::norm(z)); };
  RootMargins margins;
  for (const Complex a : ar) margins.ar = std::min(margins.ar, 1 - size(a));
  for (const Complex b : ma) {
    margins.ma = std::min(margins.ma, 1 - size(b));
    for (const Complex a : ar) margins.pair = std::min(margins.pair, size(a - b));
  }
  return margins;
}

}  // namespace lagwise
