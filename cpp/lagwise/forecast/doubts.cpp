#include "lagwise/forecast/doubts.hpp"

#include <algorithm>
#include <iterator>
#include <numbers>

#include "lagwise/forecast/quantile_levels.hpp"

namespace lagwise::forecast {
namespace {

// Either reading keeps this chance at the next step, so that the 95% interval holds both.
constexpr double kLeastChance = 0.15;
// A single value is never the likelier reading: it takes two to show a new level.
constexpr double kLoneChance = 0.45;
// One that jumps this many times as far as the series ever drifts has at most this chance.
constexpr double kGrossJump = 4, kGrossChance = 0.25;
// The chance that a peak which no other cycle contradicts comes again.
constexpr double kRepeatChance = 0.12;
// The second reading is uncertain by this share of its distance.
constexpr double kVagueness = 0.12;

// The probability that a distribution with these quantiles lies below x.
double probability_below(const Quantiles& q, double x) {
  const auto i = static_cast<size_t>(std::upper_bound(q.begin() + 1, q.end() - 1, x) - q.begin());
  const double share = (x - q[i - 1]) / (q[i] - q[i - 1] + 1e-300);
  const double z = normal_scores()[i - 1] +
                   (std::clamp(share, -30.0, 30.0) * (normal_scores()[i] - normal_scores()[i - 1]));
  return std::erfc(-z / std::numbers::sqrt2) / 2;
}

// Mixes the distribution with a wider copy of itself, `distance` away. The likelier of the two
// keeps its median and its far side, so that the point is always one reading and never a
// compromise.
void mix(Output quantiles, double distance, double chance) {
  Quantiles own{}, other{};
  std::ranges::copy(quantiles, own.begin());
  for (size_t i = 0; i < own.size(); ++i) {
    const double z = normal_scores()[i];
    other[i] = own[kMedian] + distance +
               std::copysign(std::hypot(own[i] - own[kMedian], kVagueness * distance * z), z);
  }
  for (size_t i = 0; i < own.size(); ++i) {
    double low = std::min(own[i], other[i]), high = std::max(own[i], other[i]);
    for (int halving = 0; halving < 24; ++halving) {
      const double x = (low + high) / 2;
      const double below =
          std::lerp(probability_below(own, x), probability_below(other, x), chance);
      (below < kLevels[i] ? low : high) = x;
    }
    const double likelier = chance < 0.5 ? own[i] : other[i];
    const bool facing = i != kMedian && (i > kMedian) == ((distance > 0) == (chance < 0.5));
    quantiles[i] = !facing       ? likelier
                   : i > kMedian ? std::max(low, likelier)
                                 : std::min(high, likelier);
  }
  std::ranges::sort(quantiles);
}

// Stretches the 95% interval, and the tail beyond it, to hold x.
void reach(Output quantiles, double x) {
  const double down = std::max(quantiles[1] - x, 0.0),
               up = std::max(x - quantiles[kLevels.size() - 2], 0.0);
  for (double& value : quantiles.first(2)) value -= down;
  for (double& value : quantiles.last(2)) value += up;
}

// The largest distance that could be real: so many times the level, or far more times the range.
// Nothing but zeros, as before a launch, gives no scale to judge by.
double plausible(const Series& series, double times) {
  if (series.centre == 0 && series.highest == series.lowest) return kInfinity;
  return times * std::max(std::abs(series.centre) / series.unit, 2.0);
}

}  // namespace

double doubted_jump(const Series& series) {
  const Position last = std::ssize(series.raw) - 1, end = series.size;
  if (last < end) return 0;
  // The last good value, moved as the series moved from there a season earlier.
  const Position lag = series.seasons.first.length();
  const bool seasonal = lag > last - end + 1 && end > 2 * lag;
  const Scaled& x = series.plain();
  return series.raw[last] - x[end - 1] - (seasonal ? x[last - lag] - x[end - 1 - lag] : 0);
}

void allow_for_doubts(const Series& series, Position h, Doubt doubt, Output quantiles) {
  const Position t = series.size - 1 + h, ahead = t + 1 - std::ssize(series.raw);
  if (const double jump = doubted_jump(series); jump != 0) {
    auto& [lasting, drift, unchanged, guess] = doubt;
    const bool lone = std::ssize(series.raw) == series.size + 1;
    if (lone) lasting = std::min(lasting, kLoneChance);
    if (lone && std::abs(jump) > kGrossJump * drift) {
      // Read as a mistake, it must not pull the forecast either.
      const double pull = std::max((quantiles[kMedian] - guess) / jump, 0.0) * jump;
      for (double& value : quantiles) value -= pull;
      lasting =
          std::min(lasting, kGrossChance / std::sqrt(std::max(static_cast<double>(ahead), 1.0)));
    }
    // The part of the jump that the forecast makes anyway, as after a lockdown, counts only once.
    const double left = jump * (1 - std::clamp((quantiles[kMedian] - unchanged) / jump, 0.0, 1.0));
    const double least = ahead == 1 ? kLeastChance : 0;
    const double most = lasting < 0.5 ? plausible(series, 15) : kInfinity;
    mix(quantiles, std::clamp(left, -most, most), std::clamp(lasting, least, 1 - least));
    if (ahead == 1) reach(quantiles, series.plain()[series.size - 1]);
  }
  const Season& season = series.seasons.longest;
  const Position earlier = t - season.lag(season.cycles_back(t, series.size));
  if (!season.exists() || earlier < 0 || earlier >= season.length()) return;
  const double distance = series.raw[earlier] - quantiles[kMedian];
  if (std::ranges::binary_search(series.outliers, earlier) &&
      std::abs(distance) < plausible(series, 5)) {
    mix(quantiles, distance, kRepeatChance);
  }
}

}  // namespace lagwise::forecast
