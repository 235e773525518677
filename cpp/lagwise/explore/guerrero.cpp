#include "lagwise/explore/guerrero.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

constexpr double kLowest = -1, kHighest = 2, kGridStep = 0.25;

// Each block's standard deviation and log mean, in units of the overall mean.
struct Blocks {
  std::vector<double> deviation, log_mean;

  struct Variation {
    double value;  // log(Σ r² / (Σ r)²), which rises with the ratios' coefficient of variation
    double slope;  // half its derivative in λ
  };

  Variation variation(double lambda) const {
    double sum = 0, squares = 0, sum_slope = 0, squares_slope = 0;
    for (size_t i = 0; i < deviation.size(); ++i) {
      const double ratio = deviation[i] * std::exp((lambda - 1) * log_mean[i]);
      sum += ratio;
      squares += ratio * ratio;
      sum_slope += ratio * log_mean[i];
      squares_slope += ratio * ratio * log_mean[i];
    }
    return {std::log(squares / (sum * sum)), (squares_slope / squares) - (sum_slope / sum)};
  }
};

Blocks blocks_of(Input y, size_t width, double overall_mean) {
  Blocks blocks;
  for (size_t end = y.size(); end >= width; end -= width) {
    const Input block = y.subspan(end - width, width);
    const Summary summary = summarise(block);
    if (summary.count < 2) continue;
    const double variance =
        sum_of_squares(block, summary.scale) / static_cast<double>(summary.count - 1);
    blocks.deviation.push_back(std::sqrt(variance) * summary.scale.unit / overall_mean);
    blocks.log_mean.push_back(std::log(summary.scale.mean() / overall_mean));
  }
  return blocks;
}

}  // namespace

double guerrero_lambda(Input y, size_t period) {
  const Summary summary = summarise(y);
  if (summary.count == 0 || std::ranges::any_of(y, [](double value) { return value <= 0; })) {
    return kMissing;
  }
  const Blocks blocks = blocks_of(y, std::max<size_t>(period, 2), summary.scale.mean());
  const auto varying =
      std::ranges::count_if(blocks.deviation, [](double sd) { return sd > 1e-14; });
  if (varying < 2 || summarise(blocks.log_mean).spread < 1e-12) return 1;
  double best = 1, lowest = kInfinity;
  for (int i = 0; kLowest + (i * kGridStep) <= kHighest; ++i) {
    const double lambda = kLowest + (i * kGridStep);
    if (const double value = blocks.variation(lambda).value; value < lowest) {
      lowest = value;
      best = lambda;
    }
  }
  // Bisecting on the slope finds the minimum to more digits than comparing values could.
  double low = std::max(best - kGridStep, kLowest), high = std::min(best + kGridStep, kHighest);
  while (high - low > 1e-7) {
    const double middle = (low + high) / 2;
    (blocks.variation(middle).slope > 0 ? high : low) = middle;
  }
  return std::round((low + high) / 2 * 1e6) / 1e6;
}

}  // namespace lagwise
