#include "lagwise/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "lagwise/sums.hpp"

namespace lagwise {
namespace {

constexpr size_t kShortest = 5;  // values on each side of a shift
constexpr size_t kMostShifts = 100;
constexpr double kRounding = 1e-22;  // the mean square of errors that are really zero
// A step that competes with a line must gain this much more than the line does.
constexpr double kMarginOverLine = 4;

struct Stretch {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
};

struct Terms {
  bool line = false;
  bool step = false;
};

struct Fit {
  double deviance = kInfinity;  // -2 log-likelihood, but for a constant
  double phi = 0;
  Shift shift;
  std::vector<double> errors;
};

// v[t] - φ v[t - 1], which turns AR(1) noise into independent errors.
std::vector<double> whiten(Input v, double phi) {
  std::vector<double> out(v.size());
  out[0] = v[0] * std::sqrt(1 - (phi * phi));
  for (size_t t = 1; t < v.size(); ++t) out[t] = v[t] - (phi * v[t - 1]);
  return out;
}

void project_out(Input unit, Output v) {
  const double along = dot(unit, v);
  for (size_t t = 0; t < v.size(); ++t) v[t] -= along * unit[t];
}

// The whitened step at τ is 1 there and 1 - φ afterwards, so running sums from the end give its
// products with the errors and the basis, and the gain at every τ, in one pass.
Shift best_step(Input errors, const std::vector<std::vector<double>>& basis, double phi) {
  Shift best;
  double error_tail = 0;
  std::vector<double> tails(basis.size());
  for (size_t t = errors.size() - 1; t >= kShortest; --t) {
    const size_t after = errors.size() - 1 - t;
    double norm = 1 + ((1 - phi) * (1 - phi) * static_cast<double>(after));
    for (size_t j = 0; j < basis.size(); ++j) {
      const double along = basis[j][t] + ((1 - phi) * tails[j]);
      norm -= along * along;
      tails[j] += basis[j][t];
    }
    const double product = errors[t] + ((1 - phi) * error_tail);
    error_tail += errors[t];
    if (after + 1 >= kShortest && product * product >= best.score * norm) {
      best = {t, product / norm, product * product / norm};
    }
  }
  return best;
}

// The φ of the noise whose whitened values these are.
double noise_correlation(Input errors, double phi) {
  double noise = errors[0] / std::sqrt(1 - (phi * phi)), products = 0, squares = kRounding;
  for (size_t t = 1; t < errors.size(); ++t) {
    const double next = errors[t] + (phi * noise);
    products += next * noise;
    squares += t > 1 ? noise * noise : 0;
    noise = next;
  }
  return std::clamp(products / squares, -0.9, 1 - (0.5 / static_cast<double>(errors.size())));
}

// Generalised least squares at this φ. The fit carries the next guess at φ.
Fit fit_given(Input x, Input time, Terms terms, double phi) {
  std::vector<double> column(x.size(), 1.0);
  std::vector<std::vector<double>> basis{whiten(column, phi)};
  if (terms.line) basis.push_back(whiten(time, phi));
  Fit fit{0, 0, {}, whiten(x, phi)};
  for (size_t j = 0; j < basis.size(); ++j) {
    if (j > 0) project_out(basis[0], basis[j]);
    const double scale = 1 / std::sqrt(dot(basis[j], basis[j]));
    for (double& value : basis[j]) value *= scale;
    project_out(basis[j], fit.errors);
  }
  if (terms.step) {
    fit.shift = best_step(fit.errors, basis, phi);
    for (size_t t = fit.shift.position; t < x.size(); ++t) {
      fit.errors[t] -= fit.shift.size * (t == fit.shift.position ? 1 : 1 - phi);
    }
    for (const auto& unit : basis) project_out(unit, fit.errors);
  }
  const auto n = static_cast<double>(x.size());
  fit.deviance =
      (n * std::log((dot(fit.errors, fit.errors) / n) + kRounding)) - std::log(1 - (phi * phi));
  fit.phi = noise_correlation(fit.errors, phi);
  return fit;
}

class Segmentation {
 public:
  Segmentation(Input x, Input time, bool trend)
      : x_(x), time_(time), trend_(trend), threshold_(threshold(x.size())) {}

  std::vector<Shift> run() const {
    std::vector<Shift> shifts;
    std::deque<Stretch> waiting{{0, x_.size()}};
    for (; !waiting.empty() && shifts.size() < kMostShifts; waiting.pop_front()) {
      const Stretch stretch = waiting.front();
      const Shift shift = search(stretch);
      if (shift.score <= threshold_) continue;
      shifts.push_back(shift);
      waiting.push_back({stretch.begin, shift.position});
      waiting.push_back({shift.position, stretch.end});
    }
    std::ranges::sort(shifts, {}, &Shift::position);
    return confirm(shifts);
  }

  // Alternates between the regression and φ (Cochrane and Orcutt).
  Fit fit(Stretch stretch, Terms terms, double phi = 0) const {
    const Input x = x_.subspan(stretch.begin, stretch.size());
    Fit best;
    for (int round = 0; round < 5; ++round) {
      Fit next = fit_given(x, time_.subspan(stretch.begin, stretch.size()), terms, phi);
      const bool settled = !(next.deviance < best.deviance - 0.1);
      phi = next.phi;
      if (next.deviance < best.deviance) best = std::move(next);
      if (settled) break;
    }
    return best;
  }

 private:
  // Set by simulation, so that noise of any φ from 0 to 1 passes it in under 5% of series.
  static double threshold(size_t n) { return 15 + (0.8 * std::log(static_cast<double>(n))); }

  // The best step from two starts: a small one shows at φ = 0, a large one at the φ it inflates.
  Fit fit_step(Stretch stretch, bool line, double phi) const {
    Fit from_zero = fit(stretch, {line, true}), from_phi = fit(stretch, {line, true}, phi);
    return std::move(from_zero.deviance < from_phi.deviance ? from_zero : from_phi);
  }

  Shift test(Stretch stretch) const {
    if (stretch.size() < 2 * kShortest) return {};
    const Fit flat = fit(stretch, {});
    const Fit step = fit_step(stretch, false, flat.phi);
    Shift shift{step.shift.position, step.shift.size, flat.deviance - step.deviance};
    if (trend_) {
      const Fit line = fit(stretch, {true, false});
      const Fit both = fit_step(stretch, true, line.phi);
      if (line.deviance - step.deviance < kMarginOverLine) shift.score = 0;
      const bool sloped = step.deviance - both.deviance > threshold_ / 2;
      if (sloped || shift.score == 0) {
        shift = {both.shift.position, both.shift.size, line.deviance - both.deviance};
      }
    }
    shift.position += stretch.begin;
    return shift;
  }

  // A shift and its return hide each other, so halves are tried too, to a higher standard.
  Shift search(Stretch stretch) const {
    Shift best = test(stretch);
    const size_t quarter = stretch.size() / 4;
    if (best.score > threshold_ || quarter < 3 * kShortest) return best;
    for (size_t i = 0; i < 3; ++i) {
      const size_t begin = stretch.begin + (i * quarter);
      const Shift shift = test({begin, i == 2 ? stretch.end : begin + (2 * quarter)});
      if (shift.score > std::max(best.score, threshold_ + 4)) best = shift;
    }
    return best;
  }

  // Places and measures each shift again between its neighbours, and drops it if it fades there.
  std::vector<Shift> confirm(const std::vector<Shift>& shifts) const {
    std::vector<Shift> kept;
    for (size_t i = 0; i < shifts.size(); ++i) {
      const Shift shift = test({kept.empty() ? 0 : kept.back().position,
                                i + 1 < shifts.size() ? shifts[i + 1].position : x_.size()});
      if (shift.score > threshold_) kept.push_back(shift);
    }
    return kept;
  }

  Input x_;
  Input time_;
  bool trend_;
  double threshold_;
};

}  // namespace

std::vector<Shift> find_shifts(Input x, Input time, bool trend, Output innovations) {
  require(time.size() == x.size() && x.size() >= 2 * kShortest, "too few values for a shift");
  const Summary summary = summarise(x);
  require(summary.count == x.size(), "no value may be missing");
  const std::vector<double> scaled = residuals(x, summary, {});
  const Segmentation segmentation(scaled, time, trend);
  std::vector<Shift> shifts = segmentation.run();
  for (size_t i = 0; i <= shifts.size(); ++i) {
    const Stretch stretch{i > 0 ? shifts[i - 1].position : 0,
                          i < shifts.size() ? shifts[i].position : x.size()};
    std::ranges::copy(segmentation.fit(stretch, {trend, false}).errors,
                      &innovations[stretch.begin]);
  }
  for (Shift& shift : shifts) shift.size *= summary.scale.unit;
  return shifts;
}

}  // namespace lagwise
