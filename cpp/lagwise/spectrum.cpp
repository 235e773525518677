#include "lagwise/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/fourier.hpp"
#include "lagwise/sums.hpp"

namespace lagwise {
namespace {

double average_segments(Input y, const Segments& segments, double rate, Output density) {
  std::vector<double> x(segments.length), power(density.size());
  std::ranges::fill(density, 0.0);
  double energy = 0;
  double gain = 0;
  for (size_t start = 0; start + segments.length <= y.size(); start += segments.step) {
    const Input segment = y.subspan(start, segments.length);
    remove_trend(segment, segments.trend, x);
    double sum = 0;
    for (size_t t = 0; t < x.size(); ++t) {
      if (std::isnan(segment[t])) continue;
      const double weight = segments.window.empty() ? 1 : segments.window[t];
      x[t] *= weight;
      sum += weight;
      energy += weight * weight;
    }
    gain += sum * sum;
    fourier_transform(x, 0, {{}, {}, power});
    for (size_t k = 0; k < power.size(); ++k) density[k] += power[k];
  }
  for (double& value : density) value *= 2 / (rate * energy);
  return rate * energy / gain;
}

}  // namespace

void remove_trend(Input y, Trend trend, Output out) {
  if (trend == Trend::none) {
    standardise(y, {}, out);
    return;
  }
  const Summary summary = summarise(y);
  standardise(y, {summary.scale.origin, summary.scale.offset}, out);
  if (trend == Trend::constant) return;
  const Line line = fit_line(y, summary);
  for (size_t t = 0; t < y.size(); ++t) {
    out[t] -= std::isnan(y[t]) ? 0 : line(t) * summary.scale.unit;
  }
}

double spectral_density(Input y, const Segments& segments, double rate, Output density) {
  const size_t n = segments.length;
  require(n >= 1 && n <= y.size() && segments.step >= 1, "the segments must fit the series");
  require(segments.window.empty() || segments.window.size() == n, "one weight a value");
  const Summary summary = summarise(y);
  double bandwidth = rate / static_cast<double>(n);
  if (summary.count == y.size() && n == y.size() && segments.window.empty() &&
      segments.trend == Trend::constant) {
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
