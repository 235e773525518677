#include "lagwise/arima/likelihood.hpp"

#include <numbers>

#include "lagwise/arima/whitening.hpp"
#include "lagwise/simd/lanes.hpp"

namespace lagwise {
namespace {

// The Gauss-Newton Hessian is taken from at most this many innovations.
constexpr size_t kCurvatureSample = 2048;

// Evaluates a point and its neighbours together, one in each lane.
class Objective {
 public:
  Whitening whitening;
  std::vector<Vec> coefficients;

  // Neighbour 0 is the point; 1..k step up along each axis; k+1..2k step down.
  void place(const Order& order, Input point, size_t first, double step) {
    const size_t k = order.coefficients();
    const Vec neighbour = lane_numbers() + static_cast<double>(first);
    coefficients.resize(k);
    for (size_t i = 0; i < k; ++i) {
      const auto up = static_cast<double>(1 + i), down = static_cast<double>(1 + k + i);
      coefficients[i] = point[i] + xsimd::select(neighbour == up, Vec(step), Vec(0.0)) -
                        xsimd::select(neighbour == down, Vec(step), Vec(0.0));
    }
    to_stationary(coefficients.data(), order.p);
    to_stationary(coefficients.data() + order.p + order.q, order.P);
    whitening.arma.assign(order, coefficients.data());
  }

  // (n log(S / n) + log |Σ|) / 2 at the placed points.
  Vec value(const Design& design) {
    whitening.run(design, coefficients.data());
    for (size_t j = design.kept.size(); j > 0; --j) whitening.eliminate(j);
    const auto n = static_cast<double>(design.nobs);
    return 0.5 * ((n * xsimd::log(whitening.gram(0, 0) / n)) + whitening.log_determinant);
  }

  // Forward differences, unless central ones come free or rounding calls for them.
  double differentiate(const Order& order, const Design& design, Input point, Output gradient,
                       Output curvature) {
    const size_t k = order.coefficients();
    bool central = (2 * k) / kLanes == k / kLanes;
    if (!central) {
      place(order, point, 0, kForwardStep);
      central = !every(whitening.arma.ar_gain < 300.0);
    }
    const double step = central ? kCentralStep : kForwardStep;
    const size_t passes = ((central ? 2 * k : k) / kLanes) + 1;
    const size_t sample = curvature.empty() ? 0 : std::min(design.n, kCurvatureSample);
    values_.resize(passes * kLanes);
    innovations_.resize(passes * sample);
    for (size_t pass = 0; pass < passes; ++pass) {
      if (central || pass > 0) place(order, point, pass * kLanes, step);
      whitening.innovations = std::span(innovations_).subspan(pass * sample, sample);
      value(design).store_unaligned(&values_[pass * kLanes]);
    }
    if (!std::all_of(values_.begin(), values_.end(), [](double v) { return std::isfinite(v); })) {
      return kInfinity;
    }
    for (size_t i = 0; i < k; ++i) {
      gradient[i] = central ? (values_[1 + i] - values_[1 + k + i]) / (2 * step)
                            : (values_[1 + i] - values_[0]) / step;
    }
    if (sample > 0)
      gauss_newton(k, sample, step, design.nobs, {curvature.data(), k, gradient.size()});
    return values_[0];
  }

 private:
  static constexpr double kForwardStep = 2e-7, kCentralStep = 1e-5;

  static void to_stationary(Vec* phi, size_t p) {
    for (size_t k = 0; k < p; ++k) {
      phi[k] = xsimd::tanh(phi[k]);
      step_up(phi, k);
    }
  }

  // n Jᵀ J / eᵀ e, where e is the innovations and J their derivatives.
  void gauss_newton(size_t k, size_t sample, double step, size_t n, Table<double> hessian) {
    const auto* lanes = reinterpret_cast<const double*>(innovations_.data());
    double squares = 0;
    for (size_t t = 0; t < sample; ++t) squares += lanes[t * kLanes] * lanes[t * kLanes];
    if (!(squares > 0)) return;
    const double scale = static_cast<double>(n) / (squares * step * step);
    for (size_t i = 0; i < k; ++i) {
      const double* moved = lanes + ((i + 1) / kLanes * sample * kLanes) + ((i + 1) % kLanes);
      for (size_t pass = 0; pass <= k / kLanes; ++pass) {
        Vec sum(0.0);
        for (size_t t = 0; t < sample; ++t) {
          const double base = lanes[t * kLanes];
          sum = add_product(innovations_[(pass * sample) + t] - base, Vec(moved[t * kLanes] - base),
                            sum);
        }
        double row[kLanes];
        (sum * scale).store_unaligned(row);
        for (size_t lane = 0; lane < kLanes; ++lane) {
          const size_t j = (pass * kLanes) + lane;
          if (j >= 1 && j <= k) hessian[i][j - 1] = row[lane];
        }
      }
    }
  }

  std::vector<double> values_;
  std::vector<Vec> innovations_;
};

// After elimination the Gram matrix holds a triangular factor; this solves with it in place.
void back_substitute(Whitening& whitening, Output weights) {
  for (size_t j = 0; j < weights.size(); ++j) {
    for (size_t i = 0; i < j; ++i) weights[j] -= whitening.gram(j + 1, i + 1).first() * weights[i];
    weights[j] /= whitening.gram(j + 1, j + 1).first();
  }
}

void regression(Whitening& whitening, const Design& design, double sigma, Output beta,
                Output errors) {
  const size_t c = design.kept.size();
  std::vector<double> weights(c);
  for (size_t j = 0; j < c; ++j) weights[j] = whitening.gram(j + 1, 0).first() * design.unit;
  back_substitute(whitening, weights);
  for (size_t j = 0; j < c; ++j) weights[j] += design.least_squares[j];
  design.from_basis(weights);
  for (size_t j = 0; j < c; ++j) beta[design.kept[j]] = weights[j];
  if (errors.empty()) return;
  // Each eliminated column is an independent source of error.
  for (size_t source = 0; source < c; ++source) {
    std::ranges::fill(weights, 0.0);
    weights[source] = sigma * std::sqrt(whitening.gram(source + 1, source + 1).first());
    back_substitute(whitening, weights);
    design.from_basis(weights);
    for (size_t j = 0; j < c; ++j) {
      errors[design.kept[j]] = std::hypot(errors[design.kept[j]], weights[j]);
    }
  }
}

}  // namespace

template <Isa>
void evaluate(const Likelihood& likelihood, Indices rows, Table<const double> points, Output values,
              Table<double> gradients, Table<double> curvatures) {
  [[maybe_unused]] const FlushDenormals flush;
  Objective objective;
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto problem = static_cast<size_t>(rows[i]);
    const Design& design = likelihood.design(problem);
    if (isa_for(1 + likelihood.order(problem).coefficients()) != kTarget) continue;
    const Output curvature = curvatures.rows > 0 ? curvatures[i] : Output();
    std::ranges::fill(gradients[i], 0.0);
    std::ranges::fill(curvature, 0.0);
    values[i] = design.exact || !likelihood.solvable(problem)
                    ? 0.0
                    : objective.differentiate(likelihood.order(problem), design, points[i],
                                              gradients[i], curvature);
  }
}

template <Isa>
void solve(const Likelihood& likelihood, Indices rows, Table<const double> points,
           const Solutions& out) {
  [[maybe_unused]] const FlushDenormals flush;
  Objective objective;
  const std::vector<double> origin(points.columns);
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto problem = static_cast<size_t>(rows[i]);
    const Design& design = likelihood.design(problem);
    const Output errors = out.beta_error.rows > 0 ? out.beta_error[i] : Output();
    std::ranges::fill(out.coefficients[i], 0.0);
    std::ranges::fill(out.beta[i], kMissing);
    std::ranges::fill(errors, 0.0);
    out.loglik[i] = out.sigma[i] = kMissing;
    if (!likelihood.solvable(problem)) continue;

    objective.place(likelihood.order(problem), design.exact ? origin : points[i], 0, 0.0);
    objective.value(design);
    Whitening& whitening = objective.whitening;
    const auto n = static_cast<double>(design.nobs);
    const double squares = design.exact ? 0.0 : whitening.gram(0, 0).first();
    const double sigma = std::max(design.unit * std::sqrt(squares / n), design.resolution);
    out.sigma[i] = sigma;
    out.loglik[i] = design.log_jacobian - (0.5 * whitening.log_determinant.first()) -
                    (n * (std::log(sigma) + (0.5 * (1 + std::log(2 * std::numbers::pi)))));
    std::ranges::transform(objective.coefficients, out.coefficients[i].begin(),
                           [](const Vec& lanes) { return lanes.first(); });
    regression(whitening, design, sigma, out.beta[i], errors);
  }
}

template <Isa>
bool inspect_gaps(const Design& design, const Order& order, std::vector<bool>& skip) {
  Whitening whitening;
  const Vec none(0.0);
  whitening.arma.assign({.d = order.d, .D = order.D, .s = order.s}, &none);
  whitening.run(design, &none);
  // Gaussian elimination: the regressors first to last, then the series.
  const size_t size = 1 + design.kept.size();
  std::vector<double> gram(size * size);
  const Table<double> matrix{gram.data(), size, size};
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) {
      const size_t a = (i + size - 1) % size, b = (j + size - 1) % size;
      matrix[a][b] = matrix[b][a] = whitening.gram(i, j).first();
    }
  }
  for (size_t j = 0; j + 1 < size; ++j) {
    if (matrix[j][j] < 1e-12) {
      skip[design.kept[j]] = true;
      continue;
    }
    for (size_t a = j + 1; a < size; ++a) {
      for (size_t b = j + 1; b < size; ++b)
        matrix[a][b] -= matrix[a][j] * matrix[j][b] / matrix[j][j];
    }
  }
  return gram.back() < 1e-13 * static_cast<double>(design.n);
}

template void evaluate<kTarget>(const Likelihood&, Indices, Table<const double>, Output,
                                Table<double>, Table<double>);
template void solve<kTarget>(const Likelihood&, Indices, Table<const double>, const Solutions&);
template bool inspect_gaps<kTarget>(const Design&, const Order&, std::vector<bool>&);

}  // namespace lagwise
