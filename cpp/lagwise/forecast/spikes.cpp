#include "lagwise/forecast/spikes.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace lagwise {
namespace {

using Values = std::vector<double>;
// Older values than the last so many are in no model's window.
constexpr size_t kFewest = 16, kMost = 20'000;
// The seasons on each side that a value is compared with.
constexpr size_t kReach = 3;
// Heights: of a spike, which in white noise is about eight standard deviations; of a value that
// may be one's like; and of one that nothing real reaches.
constexpr double kSpike = 3, kPeak = 2, kGross = 100;
// Peaks of one sign and of heights within this factor are alike. They are the nature of the series
// if there are two, and at least one in so many values.
constexpr double kAlike = 3;
constexpr size_t kRare = 200;
// Changes with a lower autocorrelation than this are mostly undone by the next one.
constexpr double kReverting = -0.3;

// Leaves the values sorted around it.
double quantile(Values& values, double share) {
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

// Each value less the median of its place in the nearest seasons, which are moved by the drift.
Values without_season(Input y, size_t season) {
  Values x(y.begin(), y.end()), near;
  if (season < 2 || y.size() < (kReach + 1) * season) return x;
  const auto add = [&](double value) {
    if (!std::isnan(value)) near.push_back(value);
  };
  for (size_t t = season; t < y.size(); ++t) add(y[t] - y[t - season]);
  const double drift = near.empty() ? 0 : quantile(near, 0.5);
  for (size_t t = 0; t < y.size(); ++t) {
    near.clear();
    for (size_t j = 1; j <= kReach; ++j) {
      const double moved = static_cast<double>(j) * drift;
      if (j * season <= t) add(y[t - (j * season)] + moved);
      if (t + (j * season) < y.size()) add(y[t + (j * season)] - moved);
    }
    std::ranges::sort(near);
    const size_t n = near.size();
    x[t] -= n < kReach ? kMissing : (near[n / 2] + near[(n - 1) / 2]) / 2;
  }
  return x;
}

// How far x[i] lies outside the middle two of its four nearest values. A step or a slope gives 0.
double excess(Input x, size_t i) {
  const size_t first = std::min(i - std::min<size_t>(i, 2), x.size() - 5);
  double near[4];
  for (size_t j = 0; j < 4; ++j) near[j] = x[first + j + (first + j >= i ? 1 : 0)];
  std::ranges::sort(near);
  // At an end, one neighbour that agrees is enough: the two may begin a new level.
  const bool end = i < 2 || i + 2 >= x.size();
  return x[i] - std::clamp(x[i], near[end ? 0 : 1], near[end ? 3 : 2]);
}

// The changes between neighbours, and what is ordinary among them.
class Changes {
 public:
  explicit Changes(Input x) {
    for (size_t i = 1; i < x.size(); ++i) values_.push_back(x[i] - x[i - 1]);
    Values sorted = values_;
    drift_ = quantile(sorted, 0.5);
    for (double& value : sorted) value = std::abs(value);
    // Each spike makes two large changes, so a few could be the top tenth.
    unit = std::min(quantile(sorted, 0.9), 5 * quantile(sorted, 0.7));
  }

  double unit;

  // The lesser of the changes just before and after those of value i. The first value gets more
  // room, because the square root of a series that grows from zero is steepest there.
  double beside(size_t i) const {
    const double before = i >= 2 ? std::abs(values_[i - 2]) : kInfinity;
    const double after = i + 1 < values_.size() ? std::abs(values_[i + 1]) : kInfinity;
    return i == 0 ? 3 * after : std::min(before, after);
  }

  bool revert() const {
    double product = 0, square = 0, before = 0;
    for (const double change : values_) {
      const double held = std::clamp((change - drift_) / unit, -1.0, 1.0);
      product += held * before;
      square += held * held;
      before = held;
    }
    return product < kReverting * square;
  }

 private:
  Values values_;
  double drift_;
};

struct Peak {
  size_t position;
  double excess;
  double height;  // infinite in a series without noise
};

// Whether the other peaks show that this one belongs to the series.
bool is_explained(const Peak& peak, const std::vector<Peak>& peaks, Input y, size_t season) {
  if (std::isinf(peak.height)) return peaks.size() > 1;
  size_t likes = 0;
  for (const Peak& other : peaks) {
    const size_t apart =
        std::max(peak.position, other.position) - std::min(peak.position, other.position);
    const double ratio = other.excess / peak.excess;
    // A higher peak at the same place in a near season has moved the median there.
    if (season > 1 && apart % season == 0 && apart <= kReach * season && ratio < -1) return true;
    // One gross number that comes again is a code for a missing value.
    const bool code =
        peak.height > kGross && y[peak.position] == y[other.position] && y[peak.position] != 0;
    if (apart > 1 && ratio > 1 / kAlike && ratio < kAlike && !code) ++likes;
  }
  return likes > 0 && (likes + 1) * kRare >= y.size();
}

}  // namespace

double find_spikes(Input y, size_t season, Output spikes) {
  std::ranges::fill(spikes, 0.0);
  y = y.last(std::min(y.size(), kMost));
  spikes = spikes.last(y.size());
  Values x = without_season(y, season);
  std::vector<size_t> positions;
  for (size_t t = 0; t < x.size(); ++t) {
    if (!std::isnan(x[t])) positions.push_back(t);
  }
  if (positions.size() < kFewest) return 0;
  std::erase_if(x, [](double value) { return std::isnan(value); });
  const Changes changes(x);
  double size = 0;
  std::vector<Peak> peaks;
  for (const size_t t : positions) size = std::max(size, std::abs(y[t]));
  for (size_t i = 0; i < x.size(); ++i) {
    const double out = excess(x, i), unit = std::max(changes.unit, changes.beside(i));
    const double rounding = 1e-13 * size,
                 height = unit > rounding ? std::abs(out) / unit : kInfinity;
    if (height > kPeak && std::abs(out) > rounding) peaks.push_back({positions[i], out, height});
  }
  double last_height = 0;
  for (const Peak& peak : peaks) {
    if (peak.height < kSpike || is_explained(peak, peaks, y, season)) continue;
    if (peak.position == positions.back()) {  // nothing has followed it, so it may be a new level
      if (std::isinf(peak.height) || (peak.height < kGross && !changes.revert())) continue;
      last_height = peak.height;
    }
    spikes[peak.position] = peak.excess;
  }
  return last_height;
}

}  // namespace lagwise
