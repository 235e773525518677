#include "lagwise/unit_root.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/differences.hpp"
#include "lagwise/lagged_regression.hpp"
#include "lagwise/sums.hpp"
#include "lagwise/tails.hpp"

namespace lagwise {
namespace {

// Schwert's rule, lowered until gaps cost no more than half the rows.
size_t most_lags(Input changes, size_t count, size_t terms) {
  const auto schwert =
      static_cast<size_t>(std::ceil(12 * std::pow(static_cast<double>(count) / 100, 0.25)));
  const std::vector<Input> runs = observed_runs(changes);
  const auto rows = [&](size_t lags) {
    size_t total = 0;
    for (const Input run : runs) total += run.size() - std::min(lags, run.size());
    return total;
  };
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

size_t hobijn_lags(Input errors, size_t count) {
  const auto n = static_cast<double>(count);
  std::vector<double> products(static_cast<size_t>(std::pow(n, 2.0 / 9)) + 1);
  lagged_products(errors, {}, errors, {}, products);
  double level = products[0], moment = 0;
  for (size_t k = 1; k < products.size(); ++k) {
    level += 2 * products[k];
    moment += 2 * static_cast<double>(k) * products[k];
  }
  const double lags = 1.1447 * std::cbrt(n * moment * moment / (level * level));
  return static_cast<size_t>(std::fmin(lags, n - 1));
}

// So few lags give KPSS its power in a short series, but make it reject many an autoregression. A
// long series can afford a second opinion.
bool wanders(Input y, size_t count) {
  constexpr size_t kLong = 150;
  constexpr double kDickeyFullerOnePercent = -3.43;
  const auto pvalue = [&](std::optional<size_t> lags) {
    return kpss_tail(kpss(y, Trend::constant, lags).statistic, false);
  };
  if (!(pvalue(static_cast<size_t>(3 * std::sqrt(static_cast<double>(count)) / 13)) < 0.05))
    return false;
  return count < kLong || pvalue({}) < 0.01 ||
         !(dickey_fuller(y, Trend::constant, {}).statistic < kDickeyFullerOnePercent);
}

}  // namespace

UnitRootTest dickey_fuller(Input y, Trend trend, std::optional<size_t> lags) {
  const auto terms = static_cast<size_t>(trend);
  Summary summary = summarise(y);
  if (!summary.varies()) return {};
  // Taking out what the trend's columns would absorb keeps the cross-products well conditioned.
  const Line line = trend == Trend::linear ? fit_line(y, summary) : Line{};
  if (trend == Trend::none) summary.scale = {0, 0, summary.scale.unit};
  const std::vector<double> level = residuals(y, summary, line);
  std::vector<double> changes = difference(level, {1});
  const Summary of_changes = summarise(changes);
  if (of_changes.count == 0) return {};
  if (summarise(y).only_rounding(of_changes.spread * summary.scale.unit)) {
    return {kMissing, 0, of_changes.count};
  }
  for (double& change : changes) change -= terms > 0 ? of_changes.scale.mean() : 0;

  const TrendColumns columns(changes.size());
  std::vector<Input> others = columns.first(terms);
  others.emplace_back(level);
  const size_t used =
      lags ? *lags : lags_by_aic(changes, others, most_lags(changes, summary.count, terms));
  const CrossProducts products(changes, used, others);
  const size_t size = terms + used + 1;
  if (products.rows() <= size) return {kMissing, used, products.rows()};
  const NestedFits fits(products, columns_of(products, terms, used, true));
  const double variance = fits.residual_squares(size) / static_cast<double>(products.rows() - size);
  return {variance > 0 ? fits.last_projection() / std::sqrt(variance) : kMissing, used,
          products.rows()};
}

// Bartlett's weighted sum of autocovariances equals the mean square of the sums over a sliding
// window of lags + 1 values, so it costs O(n) whatever the lags.
UnitRootTest kpss(Input y, Trend trend, std::optional<size_t> lags) {
  const Summary summary = summarise(y);
  if (!summary.varies()) return {kMissing, 0, summary.count};
  std::vector<double> sums =
      residuals(y, summary, trend == Trend::linear ? fit_line(y, summary) : Line{});
  if (trend == Trend::linear &&
      summary.only_rounding(summarise(sums).spread * summary.scale.unit)) {
    return {kMissing, 0, summary.count};
  }
  const size_t used = lags ? *lags : hobijn_lags(sums, summary.count), width = used + 1;
  double sum = 0, squares = 0, windows = 0;
  for (size_t t = 0; t < y.size(); ++t) {
    if (!std::isnan(sums[t])) {
      sum += sums[t];
      squares += sum * sum;
    }
    sums[t] = sum;
    const double window = t < width ? sum : sum - sums[t - width];
    windows += window * window;
  }
  for (const double earlier : Input(sums).last(std::min(width, y.size()))) {
    windows += (sum - earlier) * (sum - earlier);
  }
  const double variance = windows / static_cast<double>(width);
  return {squares / (static_cast<double>(summary.count) * variance), used, summary.count};
}

size_t differences_needed(Input y, size_t seasonal_d, size_t period, size_t most) {
  const Summary original = summarise(y);
  std::vector<double> w = difference(y, {0, seasonal_d, period});
  for (size_t d = 0; d < most; ++d, w = difference(w, {1})) {
    const Summary summary = summarise(w);
    if (original.only_rounding(summary.spread)) return d;
    if (!wanders(w, summary.count)) return d;
  }
  return most;
}

}  // namespace lagwise
