#include "lagwise/arima/points.hpp"

#include <cmath>
#include <complex>

#include "lagwise/arima/columns.hpp"
#include "lagwise/arima/process.hpp"

namespace lagwise {
namespace {

using Complex = std::complex<double>;
constexpr size_t kStartSample = 10'000;

// 2 Σ a[t + lag] b[t] / Σ (a[t + lag]² + b[t]²), which lies within [-1, 1].
double correlation(const std::vector<double>& a, const std::vector<double>& b, size_t lag) {
  if (lag >= a.size()) return 0;
  const Input late = Input(a).subspan(lag), early = Input(b).first(late.size());
  const double squares = inner(late, late) + inner(early, early);
  return squares > 0 ? 2 * inner(late, early) / squares : 0.0;
}

// Fills `point` and leaves the forward prediction errors in `errors`.
void burg(std::vector<double>& errors, size_t lag, Output point) {
  if (point.empty()) return;
  std::vector<double> backward = errors;
  for (double& coordinate : point) {
    const double kappa = std::clamp(correlation(errors, backward, lag), -0.999, 0.999);
    coordinate = std::atanh(kappa);
    const size_t n = errors.size() - std::min(lag, errors.size());
    for (size_t t = 0; t < n; ++t) {
      const double forward = errors[t + lag];
      errors[t] = forward - (kappa * backward[t]);
      backward[t] -= kappa * forward;
    }
    errors.resize(n);
    backward.resize(n);
  }
}

// The θ of an MA(1) with this autocorrelation.
double moving_average(double rho) {
  rho = std::clamp(rho, -0.47, 0.47);
  return 2 * rho / (1 + std::sqrt(1 - (4 * rho * rho)));
}

// Whether 1 + Σ θ z has a root within the radius.
bool has_root_within(Input theta, double radius) {
  std::vector<double> phi(theta.begin(), theta.end());
  double power = -1;
  for (double& value : phi) value *= power *= radius;
  return !dispatch([&]<Isa isa> { return is_stationary<isa>(phi); });
}

// The u of 1 + Σ θ z = ∏ (1 - u z), by the Aberth-Ehrlich iteration.
std::vector<Complex> inverse_roots(Input theta) {
  const auto q = static_cast<double>(theta.size());
  std::vector<Complex> u(theta.size());
  for (size_t i = 0; i < u.size(); ++i) {
    u[i] = std::polar(1.1, 0.4 + (6.28 * static_cast<double>(i) / q));
  }
  for (int iteration = 0; iteration < 200; ++iteration) {
    double moved = 0;
    for (Complex& root : u) {
      Complex value = 1, slope = 0, repulsion = 0;
      for (const double coefficient : theta) {
        slope = (slope * root) + value;
        value = (value * root) + coefficient;
      }
      for (const Complex& other : u) repulsion += other == root ? 0.0 : 1.0 / (root - other);
      const Complex step = value == 0.0 ? 0.0 : value / (slope - (value * repulsion));
      root -= step;
      moved = std::max(moved, std::norm(step));
    }
    if (moved < 1e-26) break;
  }
  return u;
}

bool reflect(Output theta, double radius) {
  if (theta.empty() || !has_root_within(theta, radius)) return false;
  std::vector<Complex> c(theta.size() + 1, 1.0), quotient(theta.size());
  std::ranges::copy(theta, c.begin() + 1);
  for (const Complex& u : inverse_roots(theta)) {
    if (std::abs(u) <= 1) continue;
    // Divide by 1 - u z from the top, which is stable for |u| > 1, and multiply by its mirror.
    Complex above = 0;
    for (size_t i = quotient.size(); i-- > 0;) above = quotient[i] = (above - c[i + 1]) / u;
    for (size_t i = 1; i < c.size(); ++i) {
      c[i] = (i < quotient.size() ? quotient[i] : 0.0) - (quotient[i - 1] / std::conj(u));
    }
  }
  std::transform(c.begin() + 1, c.end(), theta.begin(), [](Complex z) { return z.real(); });
  return true;
}

}  // namespace

void burg_start(const Order& order, const Design& design, Output point) {
  std::ranges::fill(point, 0.0);
  if (design.exact) return;
  std::vector<double> errors(std::min(design.n, kStartSample));
  for (size_t t = 0; t < errors.size(); ++t) errors[t] = design.columns[t * design.width];
  const size_t seasonal = order.p + order.q;
  burg(errors, 1, point.first(order.p));
  burg(errors, order.s, point.subspan(seasonal, order.P));
  if (order.q > 0) point[order.p] = moving_average(correlation(errors, errors, 1));
  if (order.Q > 0) point[seasonal + order.P] = moving_average(correlation(errors, errors, order.s));
}

bool make_invertible(const Order& order, Output point, double radius) {
  const bool plain = reflect(point.subspan(order.p, order.q), radius);
  return reflect(point.subspan(order.p + order.q + order.P, order.Q), radius) || plain;
}

}  // namespace lagwise
