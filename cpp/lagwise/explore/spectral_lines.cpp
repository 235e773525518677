#include "lagwise/explore/spectral_lines.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include "lagwise/explore/correlation.hpp"
#include "lagwise/explore/fourier.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

constexpr size_t kOversampling = 4;
constexpr double kFewestCycles = 2.5;
constexpr size_t kMostLines = 200;
// The background of a peak is read from this many bins on each side.
constexpr double kNarrowest = 12, kWidest = 60;
// A lower peak this close, in bins or as a share of the frequency, belongs to the same cycle.
constexpr double kShoulderBins = 2.2, kShoulderShare = 0.11;

size_t far_below(Input values, double peak) {
  return static_cast<size_t>(
      std::ranges::count_if(values, [&](double value) { return 5 * value < peak; }));
}

}  // namespace

double SpectralLine::error() const { return std::sqrt(1.5 / contrast) / std::numbers::pi; }

WhitenedSpectrum::WhitenedSpectrum(Input x) : length_(static_cast<double>(x.size())) {
  std::vector<double> rest(x.begin(), x.end());
  // A second factor flattens a series that is smoother than a random walk.
  while (filters_.size() < 2) {
    std::array<double, 2> correlations{};
    const auto count = static_cast<double>(autocorrelation(rest, correlations));
    const double phi = std::clamp(correlations[1] * (1 + (6 / count)), -0.95, 1.0);
    if (!(phi > (filters_.empty() ? -1 : 0.5))) break;
    filters_.push_back(phi);
    for (size_t t = rest.size() - 1; t > 0; --t) rest[t] -= phi * rest[t - 1];
    rest[0] = kMissing;
  }
  std::vector<double> padded(2 * fast_length(kOversampling * x.size() / 2));
  standardise(rest, {summarise(rest).scale.mean()}, padded);
  grid_.resize((padded.size() / 2) + 1);
  fourier_transform(padded, 0, {{}, {}, grid_});
  per_cycle_ = static_cast<double>(padded.size()) / length_;
}

double WhitenedSpectrum::whitened(double cycles) const {
  return grid_[std::min(static_cast<size_t>(std::lround(cycles * per_cycle_)), grid_.size() - 1)];
}

double WhitenedSpectrum::power(double cycles) const {
  const double cosine = std::cos(2 * std::numbers::pi * cycles / length_);
  double value = whitened(cycles);
  for (const double phi : filters_) value /= 1 + (phi * phi) - (2 * phi * cosine);
  return value;
}

// Whole bins away from a peak its own leakage vanishes, and noise is independent and exponential.
// Capping the highest third there keeps other peaks out of the mean. With k values under the cap,
// P(peak > c · mean) = (1 + c/k)^-k. Returns a line with no power unless that is significant.
SpectralLine WhitenedSpectrum::line_at(size_t index, double level,
                                       std::vector<double>& around) const {
  const double peak = grid_[index], before = grid_[index - 1];
  const double after = index + 1 < grid_.size() ? grid_[index + 1] : before;
  const double shift = (after - before) / (2 * ((2 * peak) - before - after));
  const double cycles = (static_cast<double>(index) + shift) / per_cycle_;
  if (cycles < kFewestCycles) return {};
  const auto reach = static_cast<int>(std::clamp(cycles / 4, kNarrowest, kWidest));
  around.clear();
  for (int bins = -reach; bins <= reach; ++bins) {
    const double at = cycles + bins;
    if (bins != 0 && at > 0.5 && at <= length_ / 2) around.push_back(whitened(at));
  }
  // Near zero the window is lopsided, and a rising background could pass for a peak.
  const Input slower =
      Input(around).first(std::min(around.size(), static_cast<size_t>(cycles - 0.5)));
  if (cycles < reach && 2 * far_below(slower, peak / 2) < slower.size()) return {};
  const size_t kept = 2 * around.size() / 3;
  if (kept == 0 || far_below(around, peak) < kept) return {};
  std::ranges::nth_element(around, around.begin() + static_cast<std::ptrdiff_t>(kept - 1));
  double sum = 1e-12 * peak;
  for (const double value : around) sum += std::min(value, around[kept - 1]);
  const auto k = static_cast<double>(kept);
  // Searching between the bins as well amounts to about three tries a bin. At the highest
  // frequency the transform is real, and noise there reaches twice as far.
  const double excess = peak / sum / (cycles > (length_ / 2) - 0.5 ? 2 : 1);
  if (1.6 * length_ * std::pow(1 + excess, -k) > level) return {};
  return {cycles, power(cycles), peak * k / sum};
}

std::vector<SpectralLine> WhitenedSpectrum::lines(double level) const {
  std::vector<SpectralLine> peaks, found;
  std::vector<double> around;
  for (size_t i = 1; i < grid_.size(); ++i) {
    if (grid_[i] <= grid_[i - 1] || (i + 1 < grid_.size() && grid_[i] < grid_[i + 1])) continue;
    if (const SpectralLine line = line_at(i, level, around); line.power > 0) peaks.push_back(line);
  }
  std::ranges::sort(peaks, std::greater<>(), &SpectralLine::power);
  for (const SpectralLine& peak : peaks) {
    const auto shadows = [&](const SpectralLine& higher) {
      const double distance = std::abs(peak.cycles - higher.cycles);
      return distance < std::max(kShoulderBins, kShoulderShare * higher.cycles);
    };
    if (found.size() < kMostLines && std::ranges::none_of(found, shadows)) found.push_back(peak);
  }
  return found;
}

}  // namespace lagwise
