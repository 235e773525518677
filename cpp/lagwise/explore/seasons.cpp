#include "lagwise/explore/seasons.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "lagwise/explore/calendar_period.hpp"
#include "lagwise/explore/stl.hpp"
#include "lagwise/explore/tails.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

constexpr double kStrongSeason = 0.64;
// A cycle or a wandering level seldom repeats well enough for this adjusted strength.
constexpr double kUnmistakableSeason = 0.8;
constexpr double kCycleLevel = 0.002;

// `remove` is subtraction or division, and `neutral` the value that it leaves others alone with.
template <class Remove>
void phase_means(Input y, Input trend, size_t period, Remove remove, double neutral,
                 Output seasonal, Output remainder) {
  // A block of several periods gives the inner loops enough length for vector instructions.
  const size_t block = period * ((63 / period) + 1);
  std::vector<double> sums(block), counts(block);
  for (size_t start = 0; start < y.size(); start += block) {
    for (size_t i = 0; i < std::min(block, y.size() - start); ++i) {
      const double value = remove(y[start + i], trend[start + i]);
      sums[i] += std::isnan(value) ? 0 : value;
      counts[i] += std::isnan(value) ? 0 : 1;
    }
  }
  for (size_t i = period; i < block; ++i) {
    sums[i % period] += sums[i];
    counts[i % period] += counts[i];
  }
  for (size_t i = 0; i < period; ++i) sums[i] /= counts[i];
  const double centre = summarise(Input(sums).first(period)).scale.mean();
  for (size_t i = 0; i < period; ++i) sums[i] = counts[i] > 0 ? remove(sums[i], centre) : neutral;
  for (size_t i = period; i < block; ++i) sums[i] = sums[i - period];
  for (size_t start = 0; start < y.size(); start += block) {
    for (size_t i = 0; i < std::min(block, y.size() - start); ++i) {
      seasonal[start + i] = sums[i];
      remainder[start + i] = remove(remove(y[start + i], trend[start + i]), sums[i]);
    }
  }
}

}  // namespace

void centred_average(Input y, size_t period, Output trend) {
  require(period >= 2 && period < y.size(), "the period must fit");
  const size_t half = period / 2;
  const Output means = trend.subspan(half, y.size() - period + 1);
  moving_average(y, period, means);
  for (size_t t = 0; period % 2 == 0 && t + 1 < means.size(); ++t) {
    means[t] = (means[t] + means[t + 1]) / 2;
  }
  std::ranges::fill(trend.first(half), kMissing);
  std::ranges::fill(trend.last(half), kMissing);
}

double line_trend(Input y, Output trend) {
  const Summary summary = summarise(y);
  const Line line = fit_line(y, summary);
  const double unit = summary.scale.unit;
  tabulate({summary.scale.mean() + (line.intercept * unit), line.slope * unit}, trend);
  return line.slope * unit;
}

void seasonal_means(Input y, Input trend, size_t period, bool multiplicative, Output seasonal,
                    Output remainder) {
  require(period >= 1 && trend.size() == y.size(), "one trend value for each value");
  if (multiplicative) {
    phase_means(y, trend, period, std::divides<>(), 1, seasonal, remainder);
  } else {
    phase_means(y, trend, period, std::minus<>(), 0, seasonal, remainder);
  }
}

double strength(Input y, Input part, Input remainder) {
  require(part.size() == remainder.size(), "the parts must have one length");
  std::vector<double> both(part.size());
  std::ranges::transform(part, remainder, both.begin(), std::plus<>());
  const Summary of_y = summarise(y), of_both = summarise(both);
  if (of_y.only_rounding(of_both.spread)) return 0;
  Scale of_remainder = summarise(remainder).scale;
  of_remainder.unit = of_both.scale.unit;
  return std::max(
      1 - (sum_of_squares(remainder, of_remainder) / sum_of_squares(both, of_both.scale)), 0.0);
}

double stiff_season(Input y, size_t period, Output seasonal) {
  if (period < 2 || y.size() / 2 < period || summarise(y).count < period + 2) {
    std::ranges::fill(seasonal, 0.0);
    return 0;
  }
  const StlSettings settings{period, {11, false}};
  std::vector<double> rest(y.size());
  stl(y, {&settings, 1}, rest, {seasonal.data(), 1, y.size()});
  for (size_t t = 0; t < y.size(); ++t) rest[t] = y[t] - rest[t] - seasonal[t];
  return strength(y, seasonal, rest);
}

bool needs_seasonal_difference(Input y, size_t period) {
  std::vector<double> seasonal(y.size());
  const double share = stiff_season(y, period, seasonal);
  if (share <= kStrongSeason) return false;
  // The trend takes about one degree of freedom a season.
  const auto phases = static_cast<double>(period);
  const double freedom =
      static_cast<double>(summarise(y).count) - (static_cast<double>(y.size()) / phases);
  const double left = freedom - phases;
  if (!(left > 0 && log_f_tail(1 - share, phases - 1, left) < std::log(0.05))) return false;
  const double adjusted = 1 - ((1 - share) * freedom / left);
  return adjusted > kUnmistakableSeason || season_log_pvalue(y, period) < std::log(kCycleLevel);
}

}  // namespace lagwise
