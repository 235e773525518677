#include "lagwise/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "lagwise/step_fit.hpp"
#include "lagwise/sums.hpp"

namespace lagwise {
namespace {

constexpr size_t kMostShifts = 100;
// A step must also beat the other explanations of a changed level, by this much deviance.
constexpr double kMarginOverLine = 5;
constexpr double kMarginOverWandering = 14;

struct Stretch {
  size_t begin = 0;
  size_t end = 0;
};

struct Candidate {
  Shift shift;
  bool line = false;  // whether it was fitted beside one
  double deviance = 0;
};

// The best step from two starts: a small one shows at φ = 0, a large one at the φ it inflates.
Candidate best_step(Samples samples, bool line, const StepFit& without) {
  const StepFit small = fit_in_autoregression(samples, {line, true});
  const StepFit large = fit_in_autoregression(samples, {line, true}, without.phi);
  const StepFit& best = small.deviance < large.deviance ? small : large;
  return {{best.position, best.size, without.deviance - best.deviance}, line, best.deviance};
}

class Segmentation {
 public:
  // The threshold is set by simulation: AR(1) noise of any φ passes it in under 5% of series.
  Segmentation(Samples samples, bool trend)
      : samples_(samples),
        trend_(trend),
        threshold_(13 + (0.8 * std::log(static_cast<double>(samples.value.size())))) {}

  std::vector<Shift> run() const {
    std::vector<Shift> shifts;
    std::deque<Stretch> waiting{{0, samples_.value.size()}};
    for (; !waiting.empty() && shifts.size() < kMostShifts; waiting.pop_front()) {
      const Stretch stretch = waiting.front();
      const Shift shift = search(stretch);
      if (shift.score <= threshold_) continue;
      shifts.push_back(shift);
      waiting.push_back({stretch.begin, shift.position});
      waiting.push_back({shift.position, stretch.end});
    }
    std::ranges::sort(shifts, {}, &Shift::position);
    // Dropping a shift lengthens its neighbours' stretches, so they are judged again.
    for (size_t before = 0; before != shifts.size();) {
      before = shifts.size();
      shifts = confirm(shifts);
    }
    return shifts;
  }

 private:
  Candidate test(Stretch stretch) const {
    if (stretch.end < stretch.begin + (2 * kShortestLevel)) return {};
    const Samples samples = samples_.between(stretch.begin, stretch.end);
    Candidate best = best_step(samples, false, fit_in_autoregression(samples, {}));
    if (trend_) {
      const StepFit line = fit_in_autoregression(samples, {true, false});
      const Candidate sloped = best_step(samples, true, line);
      if (line.deviance - best.deviance < kMarginOverLine ||
          best.deviance - sloped.deviance > threshold_ / 2) {
        best = sloped;
      }
    }
    best.shift.position += stretch.begin;
    return best;
  }

  // A shift and its return hide each other, so halves are tried too, to a higher standard.
  Shift search(Stretch stretch) const {
    Shift best = test(stretch).shift;
    const size_t quarter = (stretch.end - stretch.begin) / 4;
    if (best.score > threshold_ || quarter < 3 * kShortestLevel) return best;
    for (size_t i = 0; i < 3; ++i) {
      const size_t begin = stretch.begin + (i * quarter);
      const Shift shift = test({begin, i == 2 ? stretch.end : begin + (2 * quarter)}).shift;
      if (shift.score > std::max(best.score, threshold_ + 4)) best = shift;
    }
    return best;
  }

  // A level that drifts at random looks like a row of steps to an autoregression.
  bool beats_wandering(const Candidate& candidate, Stretch stretch) const {
    const Samples samples = samples_.between(stretch.begin, stretch.end);
    const size_t at = candidate.shift.position - stretch.begin;
    const double without = deviance_in_wandering_noise(samples, {candidate.line, false}, at);
    const double with = deviance_in_wandering_noise(samples, {candidate.line, true}, at);
    return without - std::min(with, candidate.deviance) > kMarginOverWandering;
  }

  // Places and measures each shift again between its neighbours, and drops it if it fades there.
  std::vector<Shift> confirm(const std::vector<Shift>& shifts) const {
    std::vector<Shift> kept;
    for (size_t i = 0; i < shifts.size(); ++i) {
      const Stretch stretch{kept.empty() ? 0 : kept.back().position,
                            i + 1 < shifts.size() ? shifts[i + 1].position : samples_.value.size()};
      const Candidate candidate = test(stretch);
      if (candidate.shift.score > threshold_ && (!trend_ || beats_wandering(candidate, stretch))) {
        kept.push_back(candidate.shift);
      }
    }
    return kept;
  }

  Samples samples_;
  bool trend_;
  double threshold_;
};

}  // namespace

std::vector<Shift> find_shifts(Input x, Input time, bool trend, Output innovations) {
  require(time.size() == x.size() && x.size() >= 2 * kShortestLevel, "too few values for a shift");
  const Summary summary = summarise(x);
  require(summary.count == x.size(), "no value may be missing");
  const std::vector<double> scaled = residuals(x, summary, {});
  const Samples samples{scaled, time};
  std::vector<Shift> shifts = Segmentation(samples, trend).run();
  for (size_t i = 0; i <= shifts.size(); ++i) {
    const size_t begin = i > 0 ? shifts[i - 1].position : 0;
    const size_t end = i < shifts.size() ? shifts[i].position : x.size();
    const StepFit fit = fit_in_autoregression(samples.between(begin, end), {trend, false});
    std::ranges::copy(fit.errors, &innovations[begin]);
  }
  for (Shift& shift : shifts) shift.size *= summary.scale.unit;
  return shifts;
}

}  // namespace lagwise
