#include "lagwise/explore/shifts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <set>
#include <utility>

#include "lagwise/explore/step_fit.hpp"
#include "lagwise/explore/wandering.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

constexpr size_t kMostShifts = 100;
constexpr size_t kMostParts = 32;
// A step must also beat a line, by this much deviance.
constexpr double kMarginOverLine = 5;
// A jump is a change of so many times the size of any other near it.
constexpr double kJump = 6;
// A suspected shift needs less, down to this share of the threshold: its date is not one of many.
constexpr double kSuspectedShare = 0.7;

struct Stretch {
  size_t begin = 0;
  size_t end = 0;
};

struct Candidate {
  Shift shift;
  double phi = 0;
  double deviance = 0;
};

// The best step from two starts: a small one shows at φ = 0, a large one at the φ it inflates.
Candidate best_step(Samples samples, bool line, const StepFit& without) {
  const StepFit small = fit_in_autoregression(samples, {line, true});
  const StepFit large = fit_in_autoregression(samples, {line, true}, without.phi);
  const StepFit& best = small.deviance < large.deviance ? small : large;
  return {{best.position, best.size, without.deviance - best.deviance}, best.phi, best.deviance};
}

class Segmentation {
 public:
  // The threshold is set by simulation: with the test against a wandering level that follows it,
  // AR(1) noise of any φ gets a shift in under 5% of series.
  Segmentation(Samples samples, bool trend, const Suspected& suspected)
      : samples_(samples),
        suspected_(suspected),
        trend_(trend),
        log_size_(std::log(static_cast<double>(samples.size()))),
        threshold_((trend ? 10.4 : 12.5) + (0.8 * log_size_)) {}

  std::vector<Shift> run() const {
    const std::set<size_t> cuts = split();
    std::vector<Candidate> found = confirmed({cuts.begin(), cuts.end()});
    if (trend_ && !found.empty()) {
      const std::vector<size_t> sudden = beyond_wandering(found);
      std::set<size_t> lasting(sudden.begin(), sudden.end());
      for (const Candidate& candidate : found) {
        if (is_suspected(candidate.shift.position)) lasting.insert(candidate.shift.position);
      }
      if (lasting.size() < found.size()) found = confirmed({lasting.begin(), lasting.end()});
    }
    std::vector<Shift> shifts(found.size());
    std::ranges::transform(found, shifts.begin(), &Candidate::shift);
    return shifts;
  }

 private:
  bool is_suspected(size_t at) const {
    const auto near = [&](size_t t) { return std::max(t, at) - std::min(t, at) < kShortestLevel; };
    return suspected_.anywhere || std::ranges::any_of(suspected_.positions, near);
  }

  bool stands(const Shift& shift) const {
    if (!is_suspected(shift.position)) return shift.score > threshold_;
    // A suspected date means less among many, and nothing once half of all dates are near one.
    const auto dates = static_cast<double>(4 * kShortestLevel * suspected_.positions.size());
    const double relief = std::max(2 * (log_size_ - std::log(std::max(dates, 1.0))), 0.0);
    return shift.score > std::max(threshold_ - relief, kSuspectedShare * threshold_);
  }

  std::set<size_t> split() const {
    std::set<size_t> positions;
    std::deque<Stretch> waiting{{0, samples_.size()}};
    for (; !waiting.empty(); waiting.pop_front()) {
      Stretch rest = waiting.front();
      const std::set<size_t> cuts = search(rest);
      for (const size_t cut : cuts) {
        if (positions.size() == kMostShifts) return positions;
        positions.insert(cut);
        waiting.push_back({std::exchange(rest.begin, cut), cut});
      }
      if (!cuts.empty()) waiting.push_back(rest);
    }
    return positions;
  }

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

  // A shift and its return hide each other, so overlapping halves are tried too, to a higher
  // standard. Many shifts pass for autocorrelation; while there is some, so are smaller parts.
  // The search goes on after a cut near an end: a sliver at a time would take quadratic time.
  std::set<size_t> search(Stretch stretch) const {
    const Candidate whole = test(stretch);
    const size_t length = stretch.end - stretch.begin;
    std::set<size_t> cuts;
    if (stands(whole.shift)) cuts.insert(whole.shift.position);
    const auto central = [&](size_t cut) {
      return 8 * std::min(cut - stretch.begin, stretch.end - cut) > length;
    };
    for (size_t parts = 2; parts <= (whole.phi > 0.2 ? kMostParts : 2); parts *= 4) {
      if (length < 4 * kShortestLevel * parts || std::ranges::any_of(cuts, central)) break;
      const auto edge = [&](size_t i) { return stretch.begin + (i * length / (2 * parts)); };
      const double needed = threshold_ + 2.5 + (2 * std::log(static_cast<double>(parts)));
      for (size_t i = 0; i + 2 <= 2 * parts; ++i) {
        const Stretch part{edge(i), edge(i + 2)};
        if (cuts.lower_bound(part.begin) != cuts.lower_bound(part.end)) continue;
        if (const Shift shift = test(part).shift; shift.score > needed) cuts.insert(shift.position);
      }
    }
    return cuts.empty() && trend_ ? jumps(stretch) : cuts;
  }

  // Close steps pass for a random walk in any part that is long enough to test. Among equal values
  // a change may be one tick of a rounded series, and does not count.
  std::set<size_t> jumps(Stretch stretch) const {
    const auto change = [&](size_t t) {
      return std::abs(samples_.value[t] - samples_.value[t - 1]);
    };
    std::set<size_t> cuts;
    for (size_t t = stretch.begin + kShortestLevel; t + kShortestLevel <= stretch.end; ++t) {
      double near = 0;
      for (size_t i = 1; i < kShortestLevel; ++i)
        near = std::max({near, change(t - i), change(t + i)});
      if (near > 0 && change(t) > kJump * near) cuts.insert(t);
    }
    return cuts;
  }

  // Places and measures each shift again between its neighbours, and drops it if it fades there.
  // That lengthens their stretches, so all are judged again. No two in a row go at once, which
  // keeps a round's stretches from adding up to more than three lengths of the series.
  std::vector<Candidate> confirmed(std::vector<size_t> positions) const {
    while (true) {
      std::vector<Candidate> found;
      std::vector<size_t> kept;
      bool dropped = false;
      for (size_t i = 0; i < positions.size(); ++i) {
        const size_t end = i + 1 < positions.size() ? positions[i + 1] : samples_.size();
        found.push_back(test({kept.empty() ? 0 : kept.back(), end}));
        const bool stays = stands(found.back().shift);
        if (stays || dropped) kept.push_back(stays ? found.back().shift.position : positions[i]);
        dropped = !stays && !dropped;
      }
      if (kept.size() == positions.size()) return found;
      positions = kept;
    }
  }

  // Drift passes for autocorrelation, so the noise's own φ lies between zero and the one found.
  std::vector<size_t> beyond_wandering(const std::vector<Candidate>& found) const {
    std::vector<size_t> positions;
    double phi = 0;
    for (const Candidate& candidate : found) {
      positions.push_back(candidate.shift.position);
      phi += candidate.phi / static_cast<double>(found.size());
    }
    // Drift of any speed pays this in under 5% of series. The second bound is for the largest of
    // the many moves of a long random walk.
    const double price = std::max(10 + (1.15 * log_size_), 4 + (2 * log_size_));
    ChosenSteps best;
    for (const double share : {0.0, 0.5, 1.0}) {
      const ChosenSteps chosen =
          choose_steps(samples_, positions, share * phi, {price, kMarginOverLine});
      if (chosen.deviance < best.deviance) best = chosen;
    }
    return best.positions;
  }

  Samples samples_;
  const Suspected& suspected_;
  bool trend_;
  double log_size_;
  double threshold_;
};

// A large spike near an end would pass for a short last level. It takes the median of the five
// values around it, which at a step is on its own side.
void remove_spikes(Output x) {
  const size_t n = x.size();
  const double squares = squared_distance(x.first(n - 1), x.last(n - 1));
  const double limit = 4 * std::sqrt(squares / static_cast<double>(n));
  std::array<double, 5> around{};
  for (size_t t = 0; t < n; ++t) {
    const Input window = x.subspan(std::clamp<size_t>(t, 2, n - 3) - 2, around.size());
    const auto distant = [&](double value) { return std::abs(value - x[t]) > limit; };
    if (std::ranges::count_if(window, distant) < 3) continue;
    std::ranges::partial_sort_copy(window, around);
    x[t] = around[2];
  }
}

// A value part of the way up a step leaves a second shift close by. Two such become one, at the
// larger, if that is `contrast` times the other.
std::vector<Shift> join_ramps(const std::vector<Shift>& shifts, double contrast) {
  std::vector<Shift> joined;
  for (const Shift& shift : shifts) {
    const bool beside =
        !joined.empty() && shift.position < joined.back().position + (2 * kShortestLevel);
    const double ratio = beside ? std::abs(shift.size / joined.back().size) : 1;
    if (!beside || std::max(ratio, 1 / ratio) < contrast) {
      joined.push_back(shift);
      continue;
    }
    const double size = joined.back().size + shift.size;
    if (ratio > 1) joined.back() = shift;
    joined.back().size = size;
  }
  return joined;
}

}  // namespace

std::vector<Shift> find_shifts(Input x, Input time, bool trend, const Suspected& suspected) {
  require(time.size() == x.size() && x.size() >= 2 * kShortestLevel, "too few values for a shift");
  const Summary summary = summarise(x);
  require(summary.count == x.size(), "no value may be missing");
  std::vector<double> scaled = residuals(x, summary, {});
  remove_spikes(scaled);
  std::vector<Shift> shifts =
      join_ramps(Segmentation({scaled, time}, trend, suspected).run(), trend ? 3 : 1);
  for (Shift& shift : shifts) shift.size *= summary.scale.unit;
  return shifts;
}

}  // namespace lagwise
