#include "lagwise/step_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lagwise/sums.hpp"

namespace lagwise {
namespace {

constexpr double kRounding = 1e-22;  // the mean square of errors that are really zero

// The noise (1 - φB) u = (1 - θB) ε. With φ = 1 it starts from zero.
struct Noise {
  double phi = 0;
  double theta = 0;

  double first_weight() const { return phi < 1 ? std::sqrt(1 - (phi * phi)) : 1; }

  std::vector<double> whiten(Input v) const {
    std::vector<double> out(v.size());
    out[0] = v[0] * first_weight();
    for (size_t t = 1; t < v.size(); ++t) out[t] = v[t] - (phi * v[t - 1]);
    for (size_t t = 1; theta > 0 && t < v.size(); ++t) {
      // The memory of a constant fades geometrically; cut it off before it turns subnormal.
      out[t] += std::abs(out[t - 1]) > 1e-100 ? theta * out[t - 1] : 0;
    }
    return out;
  }
};

// Generalised least squares, by making each whitened column orthonormal to those before it.
class Regression {
 public:
  Regression(Samples samples, bool line, Noise noise)
      : noise_(noise), errors_(noise.whiten(samples.value)) {
    add_step(0);
    if (line) add(samples.time);
  }

  // Returns the step's size.
  double add_step(size_t position) {
    std::vector<double> column(errors_.size());
    std::ranges::fill(Output(column).subspan(position), 1.0);
    return add(column);
  }

  // In AR(1) noise the whitened step at τ is 1 there and 1 - φ afterwards, so running sums from
  // the end give its products with the errors and the basis, and the gain at every τ, in one pass.
  size_t best_position() const {
    const double later = 1 - noise_.phi;
    size_t best = kShortestLevel;
    double most = 0, error_tail = 0;
    std::vector<double> tails(basis_.size());
    for (size_t t = errors_.size() - 1; t >= kShortestLevel; --t) {
      const size_t after = errors_.size() - 1 - t;
      double norm = 1 + (later * later * static_cast<double>(after));
      for (size_t j = 0; j < basis_.size(); ++j) {
        const double along = basis_[j][t] + (later * tails[j]);
        norm -= along * along;
        tails[j] += basis_[j][t];
      }
      const double product = errors_[t] + (later * error_tail);
      error_tail += errors_[t];
      if (after + 1 >= kShortestLevel && product * product > most * norm) {
        most = product * product / norm;
        best = t;
      }
    }
    return best;
  }

  double deviance() const {
    const auto n = static_cast<double>(errors_.size());
    return (n * std::log((dot(errors_, errors_) / n) + kRounding)) -
           (2 * std::log(noise_.first_weight()));
  }

  // The φ that best suits the AR(1) noise that this fit leaves.
  double next_phi() const {
    double noise = errors_[0] / noise_.first_weight(), products = 0, squares = kRounding;
    for (size_t t = 1; t < errors_.size(); ++t) {
      const double next = errors_[t] + (noise_.phi * noise);
      products += next * noise;
      squares += t > 1 ? noise * noise : 0;
      noise = next;
    }
    return std::clamp(products / squares, -0.9, 1 - (0.5 / static_cast<double>(errors_.size())));
  }

  std::vector<double> take_errors() { return std::move(errors_); }

 private:
  static double project_out(Input unit, Output v) {
    const double along = dot(unit, v);
    for (size_t t = 0; t < v.size(); ++t) v[t] -= along * unit[t];
    return along;
  }

  // Returns the new column's coefficient.
  double add(Input column) {
    std::vector<double> unit = noise_.whiten(column);
    for (const auto& earlier : basis_) project_out(earlier, unit);
    const double scale = 1 / std::sqrt(dot(unit, unit));
    for (double& value : unit) value *= scale;
    return scale * project_out(basis_.emplace_back(std::move(unit)), errors_);
  }

  Noise noise_;
  std::vector<double> errors_;
  std::vector<std::vector<double>> basis_;
};

}  // namespace

// Alternates between the regression and φ (Cochrane and Orcutt).
StepFit fit_in_autoregression(Samples samples, Terms terms, double phi) {
  StepFit best;
  for (int round = 0; round < 5; ++round) {
    Regression regression(samples, terms.line, {phi});
    const size_t position = terms.step ? regression.best_position() : 0;
    const double size = terms.step ? regression.add_step(position) : 0;
    const double deviance = regression.deviance(), gain = best.deviance - deviance;
    phi = regression.next_phi();
    if (gain > 0) best = {deviance, phi, position, size, regression.take_errors()};
    if (!(gain > 0.1)) break;
  }
  return best;
}

double deviance_in_wandering_noise(Samples samples, Terms terms, size_t position) {
  double least = kInfinity;
  // 1 - θ is the weight of the newest value in the level; 1/n is as good as none.
  double weight = 1;
  while (weight * static_cast<double>(samples.value.size()) > 0.3) {
    Regression regression(samples, terms.line, {1, 1 - weight});
    if (terms.step) regression.add_step(position);
    least = std::min(least, regression.deviance());
    weight *= 0.7;
  }
  return least;
}

}  // namespace lagwise
