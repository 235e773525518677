#include "lagwise/explore/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

std::vector<double> observed_marks(Input y) {
  std::vector<double> marks(y.size());
  std::ranges::transform(y, marks.begin(), [](double value) { return std::isnan(value) ? 0 : 1; });
  return marks;
}

std::vector<double> products(Input later, Input earlier, size_t lags) {
  std::vector<double> out(lags);
  lagged_products(later, {}, earlier, {}, out);
  return out;
}

// Σ c log c
double count_log_count(Input counts) {
  double sum = 0;
  for (const double count : counts) sum += count > 0 ? count * std::log(count) : 0;
  return sum;
}

}  // namespace

void autocovariance(Input y, Output out) {
  const Summary summary = summarise(y);
  const double unit = summary.scale.unit;
  lagged_products(y, summary.scale, y, summary.scale, out);
  for (double& value : out) value = value / static_cast<double>(summary.count) * unit * unit;
}

size_t autocorrelation(Input y, Output out) {
  const Summary summary = summarise(y);
  lagged_products(y, summary.scale, y, summary.scale, out);
  const double variance = summary.varies() ? out[0] : kMissing;
  for (double& value : out) value /= variance;
  return summary.count;
}

size_t partial_autocorrelation(Input y, Output out) {
  const size_t count = autocorrelation(y, out);
  durbin_levinson(out);
  return count;
}

// Schur's form, which updates the covariances of the forward and backward prediction errors with
// the series. It needs no inner product, and keeps its accuracy as a coefficient nears ±1.
void durbin_levinson(Output correlations) {
  const size_t size = correlations.size();
  std::vector<double> forward(correlations.begin(), correlations.end());
  std::vector<double> backward = forward;
  for (size_t k = 1; k < size; ++k) {
    // Once the error variance is gone, further lags have nothing to add.
    const double partial = backward[0] <= 0 ? 0 : std::clamp(forward[k] / backward[0], -1.0, 1.0);
    correlations[k] = partial;
    for (size_t j = 0; j + k < size; ++j) {
      const double ahead = forward[j + k];
      forward[j + k] -= partial * backward[j];
      backward[j] -= partial * ahead;
    }
  }
}

void bartlett_band(Input correlations, double first, Output out) {
  double variance = 1;
  for (size_t k = 0; k < out.size(); ++k) {
    out[k] = k == 0 ? 0 : first * std::sqrt(variance);
    if (k > 0 && k < correlations.size() && !std::isnan(correlations[k])) {
      variance += 2 * correlations[k] * correlations[k];
    }
  }
}

void count_pairs(Input y, size_t observed, Output out) {
  if (observed == y.size()) {
    for (size_t k = 0; k < out.size(); ++k)
      out[k] = static_cast<double>(observed - std::min(k, observed));
    return;
  }
  const std::vector<double> marks = observed_marks(y);
  lagged_products(marks, {}, marks, {}, out);
  for (double& count : out) count = std::round(count);
}

size_t pearson_autocorrelation(Input y, Output out) {
  const Summary summary = summarise(y);
  const size_t lags = out.size();
  const std::vector<double> marks = observed_marks(y);
  std::vector<double> x(y.size()), squares(y.size()), pairs(lags);
  standardise(y, summary.scale, x);
  std::ranges::transform(x, squares.begin(), [](double value) { return value * value; });
  count_pairs(y, summary.count, pairs);
  const auto later = products(x, marks, lags), later_squares = products(squares, marks, lags);
  const auto earlier = products(marks, x, lags), earlier_squares = products(marks, squares, lags);
  const auto cross = products(x, x, lags);
  const double negligible = 1e-13 * cross[0];
  for (size_t k = 0; k < lags; ++k) {
    const double a = later_squares[k] - (later[k] * later[k] / pairs[k]);
    const double b = earlier_squares[k] - (earlier[k] * earlier[k] / pairs[k]);
    const double covariance = cross[k] - (later[k] * earlier[k] / pairs[k]);
    const bool defined = summary.varies() && pairs[k] > 1 && a > negligible && b > negligible;
    out[k] = defined ? std::clamp(covariance / std::sqrt(a * b), -1.0, 1.0) : kMissing;
  }
  return summary.count;
}

// Delaying y by the last lag turns the lags from -last up into those from zero up.
void cross_correlation(Input x, Input y, Output out) {
  require(x.size() == y.size(), "the series must have one length");
  const Summary of_x = summarise(x), of_y = summarise(y);
  const size_t last = out.size() / 2;
  std::vector<double> leader(x.size() + last), follower(leader.size());
  standardise(x, of_x.scale, leader);
  standardise(y, of_y.scale, Output(follower).subspan(last));
  lagged_products(follower, {}, leader, {}, out);
  const double norm = std::sqrt(sum_of_squares(x, of_x.scale) * sum_of_squares(y, of_y.scale));
  for (double& value : out) value /= of_x.varies() && of_y.varies() ? norm : kMissing;
}

// Missing values get a class of their own, which is then left out of the table.
void mutual_information(Input y, Input edges, Output out) {
  const size_t size = edges.size() + 1;
  require(size <= 256, "too many classes");
  std::vector<std::uint16_t> classes(y.size());
  std::ranges::transform(y, classes.begin(), [&](double value) {
    const auto below = std::ranges::count_if(edges, [&](double edge) { return edge < value; });
    return static_cast<std::uint16_t>(std::isnan(value) ? size : static_cast<size_t>(below));
  });
  for (size_t k = 0; k < out.size(); ++k) {
    std::vector<size_t> counts((size + 1) * (size + 1));
    for (size_t t = k; t < y.size(); ++t) ++counts[(classes[t] * (size + 1)) + classes[t - k]];
    std::vector<double> joint(size * size), later(size), earlier(size);
    double pairs = 0;
    for (size_t i = 0; i < size; ++i) {
      for (size_t j = 0; j < size; ++j) {
        const auto count = static_cast<double>(counts[(i * (size + 1)) + j]);
        joint[(i * size) + j] = count;
        later[i] += count;
        earlier[j] += count;
        pairs += count;
      }
    }
    const double sum = count_log_count(joint) - count_log_count(later) - count_log_count(earlier);
    out[k] = std::max((sum / pairs) + std::log(pairs), 0.0);
  }
}

}  // namespace lagwise
