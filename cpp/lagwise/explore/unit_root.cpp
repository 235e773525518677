#include "lagwise/explore/unit_root.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/explore/differences.hpp"
#include "lagwise/explore/lagged_regression.hpp"
#include "lagwise/simd/sums.hpp"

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

// So few lags give KPSS its power in a short series, but make it reject many an autoregression. A
// long series can afford a second opinion.
bool wanders(Input y, const Summary& summary) {
  constexpr size_t kLong = 150;
  constexpr double kKpssFivePercent = 0.461361, kKpssOnePercent = 0.743459;
  constexpr double kDickeyFullerOnePercent = -3.43;
  const PartialSums sums(y, summary);
  const auto few = static_cast<size_t>(3 * std::sqrt(static_cast<double>(summary.count)) / 13);
  return sums.kpss(few) > kKpssFivePercent &&
         (summary.count < kLong || sums.kpss(hobijn_lags(y, summary)) > kKpssOnePercent ||
          !(dickey_fuller(y, Trend::constant, {}).statistic < kDickeyFullerOnePercent));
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
  const CrossProducts products(changes, used, others);
  const size_t size = terms + used + 1;
  if (products.rows() <= size) return {kMissing, used, products.rows()};
  const NestedFits fits(products, columns_of(products, terms, used, true));
  const double variance = fits.residual_squares(size) / static_cast<double>(products.rows() - size);
  return {variance > 0 ? fits.last_projection() / std::sqrt(variance) : kMissing, used,
          products.rows()};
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
    if (!summary.varies() || original.only_rounding(summary.spread) || !wanders(y, summary))
      return d;
  }
  return most;
}

}  // namespace lagwise
