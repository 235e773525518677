#include "lagwise/arima/likelihood.hpp"

#include <numbers>
#include <optional>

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
  size_t nobs = 0;  // of the last value

  explicit Objective(const Likelihood& likelihood)
      : likelihood_(likelihood), map_(likelihood.parametrisation) {}

  // Neighbour 0 is the point; 1..k step up along each ARMA axis; k+1..2k step down.
  void place(size_t problem, Input point, size_t first, double step) {
    const Order& order = likelihood_.order(problem);
    const size_t k = map_.arma_coordinates(order);
    const Vec neighbour = lane_numbers() + static_cast<double>(first);
    coefficients.resize(map_.size(order));
    penalty_ = 0.0;
    map_.for_arma(order, [&](const Polynomial& polynomial) {
      fill(polynomial, [&](size_t i) {
        const auto up = static_cast<double>(1 + i), down = static_cast<double>(1 + k + i);
        return point[i] + xsimd::select(neighbour == up, Vec(step), Vec(0.0)) -
               xsimd::select(neighbour == down, Vec(step), Vec(0.0));
      });
      if (likelihood_.barrier > 0 && polynomial.moving_average && polynomial.free > 0 &&
          (likelihood_.conditional || !polynomial.complete())) {
        penalty_ -= likelihood_.barrier * xsimd::log(innovation_share(polynomial));
      }
    });
    whitening.arma.assign(order, coefficients.data());
  }

  // The design at the denominators of the point, which has been placed; null if one is unstable.
  const Design* design_at(size_t problem, Input point) {
    if (map_.denominators.empty()) return &likelihood_.design(problem);
    const Order& order = likelihood_.order(problem);
    bool stable = true;
    map_.for_denominators(order, [&](const Polynomial& polynomial) {
      fill(polynomial, [&](size_t i) { return Vec(point[i]); });
      stable = stable && every(innovation_share(polynomial) > 0.0);
    });
    if (!stable) return nullptr;
    std::vector<double> delta;
    for (const Vec& lanes : std::span(coefficients).subspan(order.coefficients())) {
      delta.push_back(lanes.first());
    }
    return &divided_.emplace(likelihood_.design(problem, delta));
  }

  // (n log(S / n) + log |Σ|) / 2 at the placed points, in the units of the problem's own design.
  Vec value(size_t problem, const Design& design) {
    nobs = design.nobs;
    if (likelihood_.conditional) {
      nobs = whitening.run_conditional(design);
    } else {
      whitening.run(design, coefficients.data());
    }
    for (size_t j = design.kept.size(); j > 0; --j) whitening.eliminate(j);
    const auto n = static_cast<double>(nobs);
    const double unit = design.unit / likelihood_.design(problem).unit;
    const Vec variance = whitening.gram(0, 0) * (unit * unit) / n;
    return (0.5 * ((n * xsimd::log(variance)) + whitening.log_determinant)) + penalty_;
  }

  double differentiate(size_t problem, Input point, Output gradient, Output curvature) {
    const Table<double> hessian{curvature.data(), curvature.empty() ? 0 : point.size(),
                                point.size()};
    double value = along_arma(problem, point, gradient, hessian);
    if (!map_.denominators.empty() && value < kInfinity) {
      value = along_denominators(problem, point, value, gradient, hessian);
      if (value == kInfinity) {
        std::ranges::fill(gradient, 0.0);
        std::ranges::fill(curvature, 0.0);
      }
    }
    return value;
  }

 private:
  static constexpr double kForwardStep = 2e-7, kCentralStep = 1e-5;

  // Sets a polynomial's coefficients from the point's coordinate(i).
  template <class Coordinate>
  void fill(const Polynomial& polynomial, const Coordinate& coordinate) {
    Vec* own = coefficients.data() + polynomial.first;
    for (size_t i = 0, next = polynomial.coordinate; i < polynomial.size; ++i) {
      const size_t at = polynomial.first + i;
      own[i] = map_.is_free(at) ? coordinate(next++) : Vec(map_.coefficients[at]);
      if (polynomial.moving_average || !polynomial.complete()) continue;
      own[i] = xsimd::tanh(own[i]);
      step_up(own, i);
    }
  }

  // ∏ (1 - κ²); NaN unless all roots lie outside the unit circle.
  Vec innovation_share(const Polynomial& polynomial) {
    const auto own = std::span(coefficients).subspan(polynomial.first, polynomial.size);
    reflections_.assign(own.begin(), own.end());
    for (Vec& value : reflections_) value = polynomial.moving_average ? -value : value;
    return step_down(reflections_.data(), reflections_.size());
  }

  // Forward differences, unless central ones come free or rounding calls for them.
  double along_arma(size_t problem, Input point, Output gradient, Table<double> hessian) {
    const size_t k = map_.arma_coordinates(likelihood_.order(problem));
    bool central = (2 * k) / kLanes == k / kLanes || likelihood_.barrier > 0;
    double step = kCentralStep;
    if (!central || map_.restricted()) {
      place(problem, point, 0, kForwardStep);
      central = central || !every(whitening.arma.ar_gain < 300.0);
      // Plain coefficients can come nearer to the edge of their region than a whole step.
      if (map_.restricted()) step = kForwardStep;
    }
    if (!central) step = kForwardStep;
    const Design* design = design_at(problem, point);
    if (design == nullptr) return kInfinity;
    const size_t passes = ((central ? 2 * k : k) / kLanes) + 1;
    const size_t sample = hessian.rows == 0 ? 0 : std::min(design->n, kCurvatureSample);
    values_.resize(passes * kLanes);
    innovations_.resize(passes * sample);
    for (size_t pass = 0; pass < passes; ++pass) {
      if (central || pass > 0) place(problem, point, pass * kLanes, step);
      whitening.innovations = std::span(innovations_).subspan(pass * sample, sample);
      value(problem, *design).store_unaligned(&values_[pass * kLanes]);
    }
    if (!std::all_of(values_.begin(), values_.end(), [](double v) { return std::isfinite(v); })) {
      return kInfinity;
    }
    for (size_t i = 0; i < k; ++i) {
      gradient[i] = central ? (values_[1 + i] - values_[1 + k + i]) / (2 * step)
                            : (values_[1 + i] - values_[0]) / step;
    }
    if (sample > 0) gauss_newton(k, sample, step, design->nobs, hessian);
    return values_[0];
  }

  // A denominator changes the design, so each neighbour takes a pass of its own.
  double along_denominators(size_t problem, Input point, double centre, Output gradient,
                            Table<double> hessian) {
    const Order& order = likelihood_.order(problem);
    std::vector<double> moved(point.begin(), point.end());
    whitening.innovations = {};
    place(problem, point, 0, 0.0);
    for (size_t i = map_.arma_coordinates(order); i < map_.coordinates(order); ++i) {
      const auto at = [&](double step) {
        moved[i] = point[i] + step;
        const Design* design = design_at(problem, moved);
        moved[i] = point[i];
        return design == nullptr ? kMissing : value(problem, *design).first();
      };
      if (hessian.rows == 0) {
        gradient[i] = (at(kForwardStep) - centre) / kForwardStep;
      } else {
        const double up = at(kCentralStep), down = at(-kCentralStep);
        gradient[i] = (up - down) / (2 * kCentralStep);
        hessian[i][i] = std::abs(up + down - (2 * centre)) / (kCentralStep * kCentralStep);
      }
      if (!std::isfinite(gradient[i])) return kInfinity;
    }
    return centre;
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

  const Likelihood& likelihood_;
  const Parametrisation& map_;
  std::optional<Design> divided_;
  Vec penalty_;
  std::vector<double> values_;
  std::vector<Vec> innovations_, reflections_;
};

// After elimination the Gram matrix holds a triangular factor; this solves with it in place.
void back_substitute(Whitening& whitening, Output weights) {
  for (size_t j = 0; j < weights.size(); ++j) {
    for (size_t i = 0; i < j; ++i) weights[j] -= whitening.gram(j + 1, i + 1).first() * weights[i];
    weights[j] /= whitening.gram(j + 1, j + 1).first();
  }
}

void regression(Whitening& whitening, const Design& design, double sigma, Output beta,
                Output root) {
  const size_t c = design.kept.size();
  std::vector<double> weights(c);
  for (size_t j = 0; j < c; ++j) weights[j] = whitening.gram(j + 1, 0).first() * design.unit;
  back_substitute(whitening, weights);
  for (size_t j = 0; j < c; ++j) weights[j] += design.least_squares[j];
  design.from_basis(weights);
  for (size_t j = 0; j < c; ++j) beta[design.kept[j]] = weights[j];
  if (root.empty()) return;
  // Each eliminated column is an independent source of error.
  for (size_t source = 0; source < c; ++source) {
    std::ranges::fill(weights, 0.0);
    weights[source] = sigma * std::sqrt(whitening.gram(source + 1, source + 1).first());
    back_substitute(whitening, weights);
    design.from_basis(weights);
    for (size_t j = 0; j < c; ++j) root[(source * beta.size()) + design.kept[j]] = weights[j];
  }
}

}  // namespace

template <Isa>
void evaluate(const Likelihood& likelihood, Indices rows, Table<const double> points, Output values,
              Table<double> gradients, Table<double> curvatures) {
  [[maybe_unused]] const FlushDenormals flush;
  Objective objective(likelihood);
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto problem = static_cast<size_t>(rows[i]);
    const Design& design = likelihood.design(problem);
    if (isa_for(1 + likelihood.parametrisation.arma_coordinates(likelihood.order(problem))) !=
        kTarget) {
      continue;
    }
    const Output curvature = curvatures.rows > 0 ? curvatures[i] : Output();
    std::ranges::fill(gradients[i], 0.0);
    std::ranges::fill(curvature, 0.0);
    values[i] = design.exact || !likelihood.solvable(problem)
                    ? 0.0
                    : objective.differentiate(problem, points[i], gradients[i], curvature);
  }
}

template <Isa>
void solve(const Likelihood& likelihood, Indices rows, Table<const double> points,
           const Solutions& out) {
  [[maybe_unused]] const FlushDenormals flush;
  const Parametrisation& map = likelihood.parametrisation;
  Objective objective(likelihood);
  const std::vector<double> origin(points.columns);
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto problem = static_cast<size_t>(rows[i]);
    const Output root = out.beta_root.rows > 0 ? out.beta_root[i] : Output();
    std::ranges::fill(out.coefficients[i], 0.0);
    std::ranges::fill(out.beta[i], kMissing);
    std::ranges::fill(root, 0.0);
    out.loglik[i] = out.sigma[i] = kMissing;
    if (!likelihood.solvable(problem)) continue;

    const Input point = likelihood.design(problem).exact && !map.restricted() ? origin : points[i];
    objective.place(problem, point, 0, 0.0);
    const Design* design = objective.design_at(problem, point);
    if (design == nullptr) continue;
    objective.value(problem, *design);
    if (objective.nobs <= design->kept.size() + map.coordinates(likelihood.order(problem)))
      continue;
    Whitening& whitening = objective.whitening;
    const auto n = static_cast<double>(objective.nobs);
    const double squares = design->exact ? 0.0 : whitening.gram(0, 0).first();
    const double sigma = std::max(design->unit * std::sqrt(squares / n), design->resolution);
    out.sigma[i] = sigma;
    out.loglik[i] = design->log_jacobian - (0.5 * whitening.log_determinant.first()) -
                    (n * (std::log(sigma) + (0.5 * (1 + std::log(2 * std::numbers::pi)))));
    std::ranges::transform(objective.coefficients, out.coefficients[i].begin(),
                           [](const Vec& lanes) { return lanes.first(); });
    std::ranges::copy(design->held, out.beta[i].begin());
    regression(whitening, *design, sigma, out.beta[i], root);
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
