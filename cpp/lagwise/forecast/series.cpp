#include "lagwise/forecast/series.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "lagwise/forecast/imputation.hpp"
#include "lagwise/forecast/order_statistics.hpp"
#include "lagwise/forecast/outliers.hpp"

namespace lagwise::forecast {
namespace {

// The members see this many last values, or ten of the second season if that is more.
constexpr Position kWindow = 2400;
// Ten cycles give way to this length, but not below four.
constexpr Position kLongWindow = 24'000;
// The cycles of the longest season that are kept.
constexpr Position kLongestCycles = 6;
// Zeros have no log, so the log scale's own zero is at least this share of the mean below the data.
constexpr double kLogMargin = 0.03;

// Whole numbers are small counts if half of the last ones are at most this.
constexpr double kSmallCount = 40;

Position window_for(const Seasons& seasons) {
  const Position second = seasons.second.length();
  return std::max({kWindow, std::min(10 * second, kLongWindow), 4 * second});
}

// Takes the mean of x from `first` on to zero, and its range to one.
void standardise(Series& series, std::vector<double>& x, bool nonnegative) {
  const Input recent = Input(x).subspan(series.first);
  const auto [lowest, highest] = extremes(recent);
  double sum = 0, count = 0;
  for (const double value : recent) {
    if (std::isnan(value)) continue;
    sum += value - lowest;
    ++count;
  }
  series.centre = lowest + (sum / count);
  series.unit = highest > lowest ? highest - lowest : lowest != 0 ? std::abs(lowest) : 1;
  series.lowest = (lowest - series.centre) / series.unit;
  series.highest = (highest - series.centre) / series.unit;
  series.kappa = nonnegative && lowest >= 0 && series.centre > 0 ? series.unit / series.centre : 0;
  for (double& value : x) value = (value - series.centre) / series.unit;
}

std::vector<double> imputed(std::vector<double> x, const Seasons& seasons) {
  impute(x, seasons);
  return x;
}

// The observed outliers from `first` on. They are judged by roots, as noise grows with the level.
std::vector<Position> outliers_of(Series& series, const std::vector<double>& y, bool nonnegative) {
  std::vector<double> x(y.begin() + series.first, y.end());
  const Position first = std::exchange(series.first, 0);
  standardise(series, x, nonnegative);
  series.first = first;
  const Scaled roots(imputed(x, series.seasons), 0, Transform::root, series.kappa);
  std::vector<Position> found;
  for (const Position t : find_outliers(roots.window(0, std::ssize(x)), series.seasons)) {
    if (!std::isnan(x[t])) found.push_back(first + t);
  }
  const auto seen = std::ranges::count_if(x, [](double value) { return !std::isnan(value); });
  return 2 * std::ssize(found) < seen ? found : std::vector<Position>();
}

}  // namespace

bool never_negative(Input y) {
  return std::ranges::none_of(y, [](double value) { return value < 0; });
}

bool are_small_counts(Input y) {
  const auto counted = [](double value) { return !(value < 0 || value > std::floor(value)); };
  Position seen = 0, small = 0;
  for (auto value = y.rbegin(); value != y.rend() && seen < 50; ++value) {
    seen += std::isnan(*value) ? 0 : 1;
    small += *value <= kSmallCount ? 1 : 0;
  }
  return 2 * small > seen && std::ranges::all_of(y, counted);
}

Scaled::Scaled(Input x, Position first, Transform transform, double kappa)
    : transform_(kappa > 0 ? transform : Transform::plain),
      kappa_(kappa),
      first_(first),
      values_(x.begin() + first, x.end()),
      sums_(values_.size() + 1) {
  for (size_t t = 0; t < values_.size(); ++t) {
    values_[t] = forward(values_[t]);
    sums_[t + 1] = sums_[t] + values_[t];
  }
}

double Scaled::forward(double x) const {
  if (transform_ == Transform::plain) return x;
  if (transform_ == Transform::log) return std::log1p(std::max(kappa_ * x, 1e-12 - 1)) / kappa_;
  return 2 * x / (1 + std::sqrt(std::max(1 + (kappa_ * x), 0.0)));
}

Series::Series(Input y, Input periods, const Options& options) {
  const auto known = [](double value) { return !std::isnan(value); };
  const Position stop = std::find_if(y.rbegin(), y.rend(), known).base() - y.begin();
  require(stop > 0, "a series has no observed value");
  seasons = Seasons::of(periods, y.begin() + stop - std::ranges::find_if(y, known));
  const Position window = window_for(seasons);
  const Position kept = std::max(window, seasons.longest.lag(kLongestCycles));
  const auto start = y.begin() + std::max<Position>(stop - kept, 0);
  skipped = std::find_if(start, y.end(), known) - y.begin();
  std::vector<double> x(y.begin() + skipped, y.begin() + stop);
  first = std::max<Position>(std::ssize(x) - window, 0);
  seasons = seasons.within(std::ssize(x));

  raw = x;
  nonnegative = options.nonnegative.value_or(never_negative(y));
  if (options.outliers) outliers = outliers_of(*this, x, nonnegative);
  for (const Position t : outliers) x[t] = kMissing;
  while (std::isnan(x.back())) x.pop_back();
  size = std::ssize(x);
  lead = std::ssize(y) - skipped - size;
  const bool counts = options.counts ? *options.counts : nonnegative && are_small_counts(raw);
  standardise(*this, x, nonnegative);
  if (!counts && centre == 0 && highest == lowest && !outliers.empty()) {
    const auto [least, most] = extremes(raw);
    unit = most - least;  // zeros alone have no scale
  }
  count = counts ? 1 / unit : 0;
  observed.resize(x.size());
  std::ranges::transform(x, observed.begin(), known);
  // The oldest values were not searched for outliers, so they are only kept from doing harm.
  for (Position t = 0; t < first; ++t) x[t] = std::clamp(x[t], lowest - 2, highest + 2);
  impute(x, seasons);
  for (Position t = 0; t < std::ssize(raw); ++t) {
    raw[t] = known(raw[t]) ? (raw[t] - centre) / unit : x[std::min(t, size - 1)];
  }
  const double margin = std::max(kLogMargin - (1 + (kappa * lowest)), 0.0);
  scales = {Scaled(x, 0, Transform::plain, 0), Scaled(x, first, Transform::root, kappa),
            Scaled(x, first, Transform::log, kappa / (1 + margin))};
}

}  // namespace lagwise::forecast
