#include "lagwise/explore/unit_root.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "lagwise/explore/differences.hpp"
#include "lagwise/explore/lagged_regression.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

constexpr double kKpssFivePercent = 0.461361, kKpssOnePercent = 0.743459;

// Schwert's rule, lowered until gaps cost no more than half the rows.
size_t most_lags(Input changes, size_t count, size_t terms) {
  const auto schwert =
      static_cast<size_t>(std::ceil(12 * std::pow(static_cast<double>(count) / 100, 0.25)));
  const std::vector<Input> runs = observed_runs(changes);
  const auto rows = [&](size_t lags) { return complete_rows(runs, lags); };
  size_t lags = std::min(schwert, (count / 2) - std::min(count / 2, terms + 1));
  while (lags > 0 && (2 * rows(lags) < rows(0) || rows(lags) < lags + terms + 2)) --lags;
  return lags;
}

// The other columns are the trend's `terms`, then the level.
std::vector<size_t> columns_of(const CrossProducts& products, size_t terms, size_t lags,
                               bool level_last) {
  std::vector<size_t> columns;
  columns.reserve(terms + lags + 1);
  for (size_t i = 0; i < terms; ++i) columns.push_back(products.other(i));
  for (size_t k = 1; k <= lags; ++k) columns.push_back(k);
  const auto place = static_cast<std::ptrdiff_t>(level_last ? terms + lags : terms);
  columns.insert(columns.begin() + place, products.other(terms));
  return columns;
}

size_t lags_by_aic(Input changes, const std::vector<Input>& others, size_t most) {
  const size_t terms = others.size() - 1;
  const CrossProducts products(changes, most, others);
  const NestedFits fits(products, columns_of(products, terms, most, false));
  size_t best = 0;
  double lowest = kInfinity;
  for (size_t lags = 0; lags <= most; ++lags) {
    const double aic =
        (static_cast<double>(products.rows()) * std::log(fits.residual_squares(terms + 1 + lags))) +
        (2 * static_cast<double>(lags));
    if (aic < lowest) {
      lowest = aic;
      best = lags;
    }
  }
  return best;
}

size_t hobijn_lags(Input y, const Summary& summary) {
  const auto n = static_cast<double>(summary.count);
  std::vector<double> products(static_cast<size_t>(std::pow(n, 2.0 / 9)) + 1);
  lagged_products(y, summary.scale, y, summary.scale, products);
  double level = products[0], moment = 0;
  for (size_t k = 1; k < products.size(); ++k) {
    level += 2 * products[k];
    moment += 2 * static_cast<double>(k) * products[k];
  }
  const double lags = 1.1447 * std::cbrt(n * moment * moment / (level * level));
  return static_cast<size_t>(std::fmin(lags, n - 1));
}

// The series less its trend and times `unit`⁻¹, with zeros where it is missing.
std::vector<double> detrended(Input y, Trend trend, double unit) {
  Summary summary = summarise(y);
  summary.scale = trend == Trend::none ? Scale{} : summary.scale;
  summary.scale.unit = unit;
  std::vector<double> rest =
      residuals(y, summary, trend == Trend::linear ? fit_line(y, summary) : Line{});
  standardise(rest, {}, rest);
  return rest;
}

// φ(B) x for the autoregression φ of w, and zero where that is not known.
std::vector<double> filtered_like(Input w, size_t lags, Input x) {
  const CrossProducts products(w, lags, {});
  std::vector<double> out(x.begin(), x.end());
  std::vector<size_t> columns(lags);
  std::iota(columns.begin(), columns.end(), 1);
  for (size_t i = 0; i < lags; ++i) {
    const double phi = NestedFits(products, columns).last_coefficient();
    const size_t lag = columns.back();
    for (size_t t = lag; t < x.size() && !std::isnan(phi); ++t) out[t] -= phi * x[t - lag];
    std::ranges::rotate(columns, columns.begin() + 1);
  }
  standardise(out, {}, out);
  return out;
}

// The t-ratio of the last of the `others` in the regression of w on them and its own lags.
UnitRootTest last_t_ratio(Input w, size_t lags, const std::vector<Input>& others) {
  const CrossProducts products(w, lags, others);
  const size_t size = others.size() + lags;
  if (products.rows() <= size) return {kMissing, lags, products.rows()};
  const NestedFits fits(products, columns_of(products, others.size() - 1, lags, true));
  const double variance = fits.residual_squares(size) / static_cast<double>(products.rows() - size);
  return {variance > 0 ? fits.last_projection() / std::sqrt(variance) : kMissing, lags,
          products.rows()};
}

// The running sums of a series about its mean.
class PartialSums {
 public:
  PartialSums(Input y, const Summary& summary) : sums_(y.size()), count_(summary.count) {
    standardise(y, summary.scale, sums_);
    // Two values a step halve the chain of additions that wait for each other.
    double sum = 0;
    for (size_t t = 0; t + 1 < y.size(); t += 2) {
      const double both = sums_[t] + sums_[t + 1];
      sums_[t] += sum;
      sums_[t + 1] = sum += both;
    }
    if (y.size() % 2 == 1) sums_.back() += sum;
    if (count_ == y.size()) squares_ = dot(sums_, sums_);
    for (size_t t = 0; count_ < y.size() && t < y.size(); ++t) {
      squares_ += std::isnan(y[t]) ? 0 : sums_[t] * sums_[t];
    }
  }

  // Bartlett's weighted sum of autocovariances equals the mean square of the sums over a sliding
  // window of lags + 1 values, so it costs O(n) whatever the lags. The whole series sums to zero.
  double kpss(size_t lags) const {
    const Input sums = sums_;
    const size_t width = std::min(lags + 1, sums.size()), inside = sums.size() - width;
    const Input entering = sums.first(width), leaving = sums.last(width);
    const double windows = dot(entering, entering) + dot(leaving, leaving) +
                           squared_distance(sums.last(inside), sums.first(inside));
    return squares_ * static_cast<double>(width) / (static_cast<double>(count_) * windows);
  }

 private:
  std::vector<double> sums_;
  size_t count_;
  double squares_ = 0;
};

// KPSS with so few lags has power in a short series, but rejects many an autoregression. A long
// series can afford the full tests as a second opinion.
bool wanders(Input y, const Summary& summary, double bound) {
  constexpr size_t kLong = 150;
  constexpr double kDickeyFullerOnePercent = -3.43;
  const PartialSums sums(y, summary);
  const auto few = static_cast<size_t>(3 * std::sqrt(static_cast<double>(summary.count)) / 13);
  return sums.kpss(few) > bound &&
         (summary.count < kLong || sums.kpss(hobijn_lags(y, summary)) > kKpssOnePercent ||
          !(dickey_fuller(y, Trend::constant, {}).statistic < kDickeyFullerOnePercent));
}

// The mean of the autocorrelations at lags 1 to `lags`.
double persistence(Input y, const Summary& summary, size_t lags) {
  std::vector<double> products(lags + 1);
  lagged_products(y, summary.scale, y, summary.scale, products);
  return std::reduce(products.begin() + 1, products.end()) / products[0] /
         static_cast<double>(lags);
}

// KPSS must reach its 5% point, raised for a short series, where Dickey and Fuller's n (1 - r₁)
// speaks against a unit root; and less as r₁ nears 1. The constants are set by simulation.
bool needs_first_difference(Input y, const Summary& summary) {
  const auto n = static_cast<double>(summary.count);
  const double bound = n * (1 - persistence(y, summary, 1)) / (14 + (n / 6));
  return wanders(y, summary, std::min(bound, kKpssFivePercent * (1 + (12 / n))));
}

// A second difference extrapolates the latest slope for ever, so the slope must be a lasting one.
bool needs_further_difference(Input y, const Summary& summary) {
  constexpr double kLasting = 0.42;
  return persistence(y, summary, std::clamp<size_t>(summary.count / 4, 1, 6)) > kLasting &&
         wanders(y, summary, kKpssOnePercent);
}

}  // namespace

UnitRootTest dickey_fuller(Input y, Trend trend, std::optional<size_t> lags) {
  const auto terms = static_cast<size_t>(trend);
  const Summary original = summarise(y);
  if (!original.varies()) return {};
  Summary summary = original;
  // Taking out what the trend's columns would absorb keeps the cross-products well conditioned.
  const Line line = trend == Trend::linear ? fit_line(y, summary) : Line{};
  if (trend == Trend::none) summary.scale = {0, 0, summary.scale.unit};
  const std::vector<double> level = residuals(y, summary, line);
  std::vector<double> changes = difference(level, {1});
  const Summary of_changes = summarise(changes);
  if (of_changes.count == 0) return {};
  if (original.only_rounding(of_changes.spread * summary.scale.unit)) {
    return {kMissing, 0, of_changes.count};
  }
  for (double& change : changes) change -= terms > 0 ? of_changes.scale.mean() : 0;

  const TrendColumns columns(changes.size());
  std::vector<Input> others = columns.first(terms);
  others.emplace_back(level);
  const size_t used =
      lags ? *lags : lags_by_aic(changes, others, most_lags(changes, summary.count, terms));
  return last_t_ratio(changes, used, others);
}

UnitRootTest phillips_perron(Input y, Trend trend, std::optional<size_t> lags) {
  const UnitRootTest plain = dickey_fuller(y, trend, 0);
  if (std::isnan(plain.statistic)) return plain;
  const std::vector<double> changes = difference(y, {1});
  std::vector<double> before(changes.size());
  for (size_t t = 0; t < before.size(); ++t) before[t] = y[t] + (0 * changes[t]);  // NaN at gaps
  const double unit = summarise(y).scale.unit;
  const std::vector<double> level = detrended(before, trend, unit);
  std::vector<double> errors = detrended(changes, trend, unit);
  const double squares = dot(level, level), gamma = dot(level, errors) / squares;
  for (size_t t = 0; t < errors.size(); ++t) errors[t] -= gamma * level[t];

  const auto n = static_cast<double>(plain.count);
  const size_t used = lags.value_or(static_cast<size_t>(4 * std::pow(n / 100, 0.25)));
  std::vector<double> products(std::min(used + 1, errors.size()));
  lagged_products(errors, {}, errors, {}, products);
  const double variance = products[0] / n;
  double long_run = variance;
  for (size_t k = 1; k < products.size(); ++k) {
    long_run +=
        2 * (1 - (static_cast<double>(k) / static_cast<double>(used + 1))) * products[k] / n;
  }
  const double correction = n * (long_run - variance) / (2 * std::sqrt(long_run * squares));
  return {(plain.statistic * std::sqrt(variance / long_run)) - correction, used, plain.count};
}

UnitRootTest ocsb(Input y, size_t period) {
  constexpr size_t kMostLags = 3;
  const Summary summary = summarise(y);
  if (period < 2 || y.size() <= period + 1 || !summary.varies()) return {};
  const std::vector<double> x = residuals(y, summary, {});
  const std::vector<double> seasonal = difference(x, {0, 1, period}), plain = difference(x, {1});
  const std::vector<double> w = difference(seasonal, {1});
  const Summary of_w = summarise(w);
  if (of_w.count == 0 || summary.only_rounding(of_w.spread * summary.scale.unit)) return {};
  const Input last = Input(seasonal).first(w.size()), season_ago = Input(plain).first(w.size());
  const size_t most = std::min(kMostLags, most_lags(w, of_w.count, 2));
  const size_t lags = lags_by_aic(w, {last, season_ago}, most);
  return last_t_ratio(w, lags, {last, filtered_like(w, lags, season_ago)});
}

UnitRootTest kpss(Input y, Trend trend, std::optional<size_t> lags) {
  const Summary summary = summarise(y);
  if (!summary.varies()) return {kMissing, 0, summary.count};
  if (trend == Trend::linear) {
    const std::vector<double> rest = residuals(y, summary, fit_line(y, summary));
    if (summary.only_rounding(summarise(rest).spread * summary.scale.unit)) {
      return {kMissing, 0, summary.count};
    }
    return kpss(rest, Trend::constant, lags);
  }
  const size_t used = lags ? *lags : hobijn_lags(y, summary);
  return {PartialSums(y, summary).kpss(used), used, summary.count};
}

size_t differences_needed(Input y, size_t seasonal_d, size_t period, size_t most) {
  const Summary original = summarise(y);
  std::vector<double> w;
  for (size_t d = 0; d < most; ++d) {
    const Differencing next = d == 0 ? Differencing{0, seasonal_d, period} : Differencing{1};
    if (next.span() > 0) y = w = difference(y, next);
    const Summary summary = next.span() > 0 ? summarise(y) : original;
    if (!summary.varies() || original.only_rounding(summary.spread) ||
        !(d == 0 ? needs_first_difference : needs_further_difference)(y, summary)) {
      return d;
    }
  }
  return most;
}

}  // namespace lagwise
