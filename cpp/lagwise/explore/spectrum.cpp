#include "lagwise/explore/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/explore/fourier.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

// Segments are transformed this many at a time, if they are short enough to stay in the cache.
constexpr size_t kTogether = 32;
constexpr size_t kLongestTogether = 10000;

// Σ w and Σ w², over the observed values.
struct Weights {
  double sum = 0;
  double squares = 0;

  Weights(Input segment, Input window) {
    for (size_t t = 0; t < segment.size(); ++t) {
      const double weight = std::isnan(segment[t]) ? 0 : window.empty() ? 1 : window[t];
      sum += weight;
      squares += weight * weight;
    }
  }
};

// out = y less its trend, in the units of y, and zero where y is missing.
void remove_trend(Input y, const Summary& summary, Trend trend, Output out) {
  standardise(y, trend == Trend::none ? Scale{} : Scale{summary.scale.origin, summary.scale.offset},
              out);
  if (trend != Trend::linear) return;
  const Line line = fit_line(y, summary);
  for (size_t t = 0; t < y.size(); ++t) {
    out[t] -= std::isnan(y[t]) ? 0 : line(t) * summary.scale.unit;
  }
}

void add_power(Output x, Input window, Output sums) {
  for (size_t t = 0; t < window.size(); ++t) x[t] *= window[t];
  std::vector<double> power(sums.size());
  fourier_transform(x, 0, {{}, {}, power});
  for (size_t k = 0; k < sums.size(); ++k) sums[k] += power[k];
}

double average_segments(Input y, const Segments& segments, double rate, Output density) {
  const size_t n = segments.length, count = ((y.size() - n) / segments.step) + 1;
  const size_t together = n <= kLongestTogether && count >= 4 ? std::min(count, kTogether) : 1;
  std::vector<double> rows(together * n);
  std::ranges::fill(density, 0.0);
  const Weights unbroken(Input(rows).first(n), segments.window);
  double energy = 0, gain = 0;
  for (size_t i = 0; i < count; ++i) {
    const Input segment = y.subspan(i * segments.step, n);
    const size_t row = i % together;
    const Output x = Output(rows).subspan(row * n, n);
    const Summary summary = summarise(segment);
    remove_trend(segment, summary, segments.trend, x);
    const Weights weights = summary.count == n ? unbroken : Weights(segment, segments.window);
    energy += weights.squares;
    gain += weights.sum * weights.sum;
    if (together == 1) {
      add_power(x, segments.window, density);
    } else if (row + 1 == together || i + 1 == count) {
      add_powers({rows.data(), row + 1, n}, segments.window, density);
    }
  }
  for (double& value : density) value *= 2 / (rate * energy);
  return rate * energy / gain;
}

}  // namespace

double spectral_density(Input y, const Segments& segments, double rate, Output density) {
  const size_t n = segments.length;
  require(n >= 1 && n <= y.size() && segments.step >= 1, "the segments must fit the series");
  require(segments.window.empty() || segments.window.size() == n, "one weight a value");
  const bool plain = n == y.size() && segments.window.empty() && segments.trend == Trend::constant;
  double bandwidth = rate / static_cast<double>(n);
  if (const Summary summary = plain ? summarise(y) : Summary{}; summary.count == n) {
    // The plain periodogram needs no copy of the series.
    const double gain = 2 / (rate * static_cast<double>(n));
    fourier_transform(y, summary.scale.mean(), {{}, {}, density, gain});
    density.front() = 0;
  } else {
    bandwidth = average_segments(y, segments, rate, density);
  }
  // These two frequencies have no mirror image to add.
  density.front() /= 2;
  if (n % 2 == 0) density.back() /= 2;
  return bandwidth;
}

}  // namespace lagwise
