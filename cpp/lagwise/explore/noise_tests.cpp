#include "lagwise/explore/noise_tests.hpp"

#include <cmath>
#include <vector>

#include "lagwise/explore/correlation.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

// How far one must go from `start` to pass so many observed values.
template <class Iterator>
size_t length_holding(Iterator start, size_t count) {
  size_t length = 0;
  for (; count > 0; ++length) count -= std::isnan(*start++) ? 0 : 1;
  return length;
}

}  // namespace

NoiseTest ljung_box(Input y, size_t lags) {
  std::vector<double> correlations(lags + 1), pairs(lags + 1);
  NoiseTest test{0, autocorrelation(y, correlations), 0};
  if (std::isnan(correlations[0])) return {kMissing, test.count};
  count_pairs(y, test.count, pairs);
  const auto n = static_cast<double>(test.count);
  for (size_t k = 1; k <= lags; ++k) {
    if (pairs[k] == 0) continue;
    test.statistic += n * (n + 2) * correlations[k] * correlations[k] / pairs[k];
    ++test.terms;
  }
  return test;
}

NoiseTest variance_ratio(Input y) {
  const Summary summary = summarise(y);
  if (!summary.varies()) return {kMissing, summary.count};
  const size_t third = (summary.count + 1) / 3;
  const bool complete = summary.count == y.size();
  const Input first = y.first(complete ? third : length_holding(y.begin(), third));
  const Input last = y.last(complete ? third : length_holding(y.rbegin(), third));
  const double early = sum_of_squares(first, summary.scale);
  const double late = sum_of_squares(last, summary.scale);
  return {early == late ? 1 : late / early, summary.count, third};
}

Shape shape_of(Input y) {
  const Summary summary = summarise(y);
  if (!summary.varies()) return {.count = summary.count};
  const auto n = static_cast<double>(summary.count);
  const auto [squares, cubes, fourths] = power_sums(y, summary.scale);
  return {cubes / squares * std::sqrt(n / squares), fourths * n / (squares * squares),
          summary.count};
}

}  // namespace lagwise
