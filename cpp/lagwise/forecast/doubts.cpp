#include "lagwise/forecast/doubts.hpp"

#include <algorithm>
#include <iterator>
#include <numbers>

#include "lagwise/forecast/quantile_levels.hpp"

namespace lagwise::forecast {
namespace {

// Either reading keeps this chance at the next step, so that the 95% interval holds both.
constexpr double kLeastChance = 0.15;
// A single value that is gross, or that ends a steady series, has at most this chance at first.
constexpr double kLoneChance = 0.25;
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
double plausible(const Series& series, double times) {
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

void allow_for_doubts(const Series& series, Position h, double lasting, bool steady,
                      Output quantiles) {
  const Position t = series.size - 1 + h, ahead = t + 1 - std::ssize(series.raw);
  if (const double jump = doubted_jump(series); jump != 0) {
    const bool lone = std::ssize(series.raw) == series.size + 1;
    if (lone && (steady || std::abs(jump) > plausible(series, 4))) {
      lasting =
          std::min(lasting, kLoneChance / std::sqrt(std::max(static_cast<double>(ahead), 1.0)));
    }
    const double least = ahead == 1 ? kLeastChance : 0, most = plausible(series, 15);
    mix(quantiles, std::clamp(jump, -most, most), std::clamp(lasting, least, 1 - least));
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
