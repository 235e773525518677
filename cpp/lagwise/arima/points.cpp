#include "lagwise/arima/points.hpp"

#include <cmath>
#include <complex>

#include "lagwise/arima/columns.hpp"
#include "lagwise/arima/hessians.hpp"
#include "lagwise/arima/process.hpp"

namespace lagwise {
namespace {

using Complex = std::complex<double>;
constexpr size_t kStartSample = 10'000;

// 2 Σ a[t + lag] b[t] / Σ (a[t + lag]² + b[t]²), which lies within [-1, 1]. Pairs with a gap are
// left out.
double correlation(const std::vector<double>& a, const std::vector<double>& b, size_t lag) {
  if (lag >= a.size()) return 0;
  const Input late = Input(a).subspan(lag), early = Input(b).first(late.size());
  double squares = dot(late, late) + dot(early, early), products = dot(late, early);
  if (std::isnan(squares)) {
    squares = products = 0;
    for (size_t t = 0; t < late.size(); ++t) {
      if (std::isnan(late[t] + early[t])) continue;
      squares += (late[t] * late[t]) + (early[t] * early[t]);
      products += late[t] * early[t];
    }
  }
  return squares > 0 ? 2 * products / squares : 0.0;
}

// Fills `point` and leaves the forward prediction errors in `errors`.
void burg(std::vector<double>& errors, size_t lag, double most, Output point) {
  if (point.empty()) return;
  std::vector<double> backward = errors;
  for (double& coordinate : point) {
    const double kappa = std::clamp(correlation(errors, backward, lag), -most, most);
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

// The same for a polynomial with absent or held lags, by a regression on the free ones.
void least_squares(std::vector<double>& errors, const Parametrisation& map,
                   const Polynomial& polynomial, Output point) {
  const size_t reach = polynomial.size * polynomial.spacing, k = point.size();
  if (errors.size() <= reach) return;
  const auto lagged = [&](size_t i) {
    return Input(errors).subspan(reach - ((i + 1) * polynomial.spacing), errors.size() - reach);
  };
  std::vector<double> rest(errors.begin() + static_cast<std::ptrdiff_t>(reach), errors.end());
  const auto take_out = [&](Input column, double weight) {
    for (size_t t = 0; weight != 0 && t < rest.size(); ++t) rest[t] -= weight * column[t];
  };
  std::vector<Input> columns;
  for (size_t i = 0; i < polynomial.size; ++i) {
    if (map.is_free(polynomial.first + i)) {
      columns.push_back(lagged(i));
    } else {
      take_out(lagged(i), map.coefficients[polynomial.first + i]);
    }
  }
  std::vector<double> gram(k * k), products(k);
  const Table<double> inverse{gram.data(), k, k};
  for (size_t i = 0; i < k; ++i) {
    products[i] = dot(columns[i], rest);
    for (size_t j = 0; j <= i; ++j) inverse[i][j] = inverse[j][i] = dot(columns[i], columns[j]);
  }
  invert_damped(inverse, 0.0);
  for (size_t i = 0; i < k; ++i) {
    point[i] = dot(inverse[i], products);
    take_out(columns[i], point[i]);
  }
  errors = std::move(rest);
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

void burg_start(const Order& order, const Parametrisation& map, const Design& design,
                Output point) {
  std::ranges::fill(point, 0.0);
  if (design.exact) return;
  std::vector<double> errors(std::min(design.n, kStartSample));
  for (size_t t = 0; t < errors.size(); ++t) errors[t] = design.columns[t * design.width];
  map.for_arma(order, [&](const Polynomial& polynomial) {
    if (polynomial.moving_average) return;
    const Output own = point.subspan(polynomial.coordinate, polynomial.free);
    polynomial.complete() ? burg(errors, polynomial.spacing, 0.999, own)
                          : least_squares(errors, map, polynomial, own);
  });
  map.for_arma(order, [&](const Polynomial& polynomial) {
    if (!polynomial.moving_average || polynomial.free == 0) return;
    size_t lag = 1;
    while (!map.is_free(polynomial.first + lag - 1)) ++lag;
    point[polynomial.coordinate] =
        moving_average(correlation(errors, errors, lag * polynomial.spacing));
  });
}

// Between enough zeros, the forward and backward errors have the same sum of squares at each stage,
// and Burg's recursion is Levinson's on the sample autocovariances.
void autoregression(const Design& design, bool yule_walker, Output point) {
  const size_t padding = yule_walker ? point.size() : 0;
  std::vector<double> errors(design.n + (2 * padding));
  for (size_t t = 0; t < design.n && !design.exact; ++t) {
    const bool known = design.complete.empty() || design.complete[t];
    errors[padding + t] = known ? design.columns[t * design.width] : kMissing;
  }
  burg(errors, 1, 1 - 1e-7, point);
}

bool make_invertible(const Order& order, const Parametrisation& map, Output point, double radius) {
  bool reflected = false;
  map.for_arma(order, [&](const Polynomial& polynomial) {
    if (!polynomial.moving_average || !polynomial.complete()) return;
    reflected |= reflect(point.subspan(polynomial.coordinate, polynomial.free), radius);
  });
  return reflected;
}

}  // namespace lagwise
