#include "lagwise/explore/step_fit.hpp"

#include <algorithm>
#include <cmath>

namespace lagwise {
namespace {

// One row of the regression, or the products of its three columns with another column.
struct Row {
  double one = 0;
  double time = 0;
  double value = 0;

  Row operator+(Row other) const {
    return {one + other.one, time + other.time, value + other.value};
  }
  Row operator*(double factor) const { return {one * factor, time * factor, value * factor}; }
};

// Generalised least squares at one φ. Multiplying by 1 - φB whitens the noise, and each whitened
// column is then made orthogonal to those before it.
class Regression {
 public:
  Regression(Samples samples, bool line, double phi)
      : samples_(samples), phi_(phi), first_weight_(std::sqrt(1 - (phi * phi))) {
    Row by_one, by_time;
    for (size_t t = 0; t < samples.size(); ++t) {
      const Row row = whitened(t);
      by_one = by_one + (row * row.one);
      by_time = by_time + (row * row.time);
    }
    per_one_ = 1 / by_one.one;
    means_ = by_one * per_one_;
    per_time_ = line ? 1 / (by_time.time - (means_.time * by_one.time)) : 0;
    slope_ = (by_time.value - (means_.time * by_one.value)) * per_time_;
  }

  // The whitened step at τ is 1 there and 1 - φ afterwards, so running sums from the end give its
  // products with the columns, and its gain, at every τ in one pass.
  void add_best_step() {
    const double later = 1 - phi_;
    const size_t n = samples_.size();
    double most = -1, squares = 1;
    Row tail;
    for (size_t t = n - 1; t >= kShortestLevel; --t) {
      const Row row = whitened(t), along = orthogonal(row + (tail * later));
      const double unique =
          squares - (along.one * along.one * per_one_) - (along.time * along.time * per_time_);
      if (n - t >= kShortestLevel && along.value * along.value > most * unique) {
        most = along.value * along.value / unique;
        position_ = t;
        size_ = along.value / unique;
        absorbed_ = {along.one * per_one_, along.time * per_time_};
      }
      tail = tail + row;
      squares += later * later;
    }
  }

  // The fit at this φ, with the φ that best suits the noise that it leaves.
  StepFit result() const {
    double before = noise(0), products = 0, lagged = kRoundingSquare;
    double squares = before * before * first_weight_ * first_weight_;
    for (size_t t = 1; t < samples_.size(); ++t) {
      const double now = noise(t), error = now - (phi_ * before);
      squares += error * error;
      products += now * before;
      lagged += t > 1 ? before * before : 0;
      before = now;
    }
    const auto n = static_cast<double>(samples_.size());
    return {(n * std::log((squares / n) + kRoundingSquare)) - (2 * std::log(first_weight_)),
            std::clamp(products / lagged, -0.9, 1 - (0.5 / n)), position_, size_};
  }

 private:
  // Measured from the first row, so that a distant origin costs no digits.
  Row raw(size_t t) const {
    return {1, samples_.time[t] - samples_.time[0], samples_.value[t] - samples_.value[0]};
  }

  Row whitened(size_t t) const {
    return t == 0 ? raw(0) * first_weight_ : raw(t) + (raw(t - 1) * -phi_);
  }

  Row orthogonal(Row row) const {
    const double time = row.time - (means_.time * row.one);
    return {row.one, time, row.value - (means_.value * row.one) - (slope_ * time)};
  }

  double noise(size_t t) const {
    const Row row = orthogonal(raw(t));
    const double step = (t >= position_ ? 1 : 0) - absorbed_.one - (absorbed_.time * row.time);
    return row.value - (size_ * step);
  }

  Samples samples_;
  double phi_;
  double first_weight_;
  double per_one_ = 0, per_time_ = 0;  // over each orthogonal column's sum of squares
  Row means_;
  double slope_ = 0;
  size_t position_ = 0;
  double size_ = 0;
  Row absorbed_;  // the step's own coefficients on the constant and the time
};

}  // namespace

// Alternates between the regression and φ (Cochrane and Orcutt).
StepFit fit_in_autoregression(Samples samples, Background terms, double phi) {
  StepFit best;
  for (int round = 0; round < 5; ++round) {
    Regression regression(samples, terms.line, phi);
    if (terms.step) regression.add_best_step();
    const StepFit fit = regression.result();
    const double gain = best.deviance - fit.deviance, move = fit.phi - phi;
    if (gain > 0) best = fit;
    // Moving φ would gain about n move² / (1 - φ²).
    const double promise = static_cast<double>(samples.size()) * move * move / (1 - (phi * phi));
    if (!(gain > 0.1 && promise > 0.02)) break;
    phi = fit.phi;
  }
  return best;
}

}  // namespace lagwise
