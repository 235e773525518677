// A regression on a few sine waves of the longest season, plus the profile of the shorter ones.
// One wave can be fitted to less than a whole cycle, so past origins can test it early.
#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "lagwise/forecast/cholesky.hpp"
#include "lagwise/forecast/members.hpp"
#include "lagwise/forecast/profile.hpp"

namespace lagwise::forecast {
namespace {

constexpr size_t kMostHarmonics = 3, kTerms = 1 + (2 * kMostHarmonics);
constexpr Position kBlocksACycle = 26, kCyclesSeen = 3;

// 1, then the cosine and sine of each harmonic.
std::array<double, kTerms> waves(double position, double period) {
  const std::complex<double> first = std::polar(1.0, 2 * std::numbers::pi * position / period);
  const std::complex<double> second = first * first, third = second * first;
  return {1, first.real(), first.imag(), second.real(), second.imag(), third.real(), third.imag()};
}

}  // namespace

void harmonics(const Origin& origin, Forecasts& out) {
  const Scaled& x = origin.series.plain();
  const Season longest = origin.series.seasons.longest;
  const Season shorter = origin.series.seasons.inner();
  const Season inner = shorter.length() < origin.end ? shorter : Season{};
  const Position cycle = inner.length(), end = origin.end;
  const Position width = std::max<Position>(longest.length() / kBlocksACycle / cycle, 1) * cycle;
  const Position blocks = std::min(end, kCyclesSeen * longest.length()) / width;
  const auto carried = static_cast<size_t>(std::min(longest.length() / width / 4, blocks / 4));
  const size_t count = 2 * end < longest.length()
                           ? 0
                           : std::min(carried, end < longest.length() ? 1 : kMostHarmonics);
  const size_t terms = 1 + (2 * count);

  std::array<double, kTerms * kTerms> products{};
  std::array<double, kTerms> beta{};
  const Table<double> gram{products.data(), terms, terms};
  for (Position start = end - (blocks * width); start < end; start += width) {
    const auto row =
        waves(static_cast<double>(start) + (static_cast<double>(width - 1) / 2), longest.period);
    for (size_t i = 0; i < terms; ++i) {
      beta[i] += row[i] * x.mean(start, start + width);
      for (size_t j = 0; j <= i; ++j) gram[i][j] += row[i] * row[j];
    }
  }
  for (size_t i = 0; i < terms; ++i) gram[i][i] += i < 3 ? 1e-3 : 1;  // higher harmonics are shrunk
  solve_positive(gram, Output(beta).first(terms));

  Profile shape(origin, x, inner, {.memory = 0.9, .proportional = true});
  const auto name = [&] {
    return count > 0 ? "sine waves of " + longest.name()
                     : "mean of the last " + std::to_string(blocks * width) + " values";
  };
  out.add(name, [&](size_t j) {
    const auto row = waves(static_cast<double>(origin.target(j)), longest.period);
    const double level = std::inner_product(row.begin(), row.end(), beta.begin(), 0.0);
    return shape.value_at(level, shape.at(origin.target(j)));
  });
}

}  // namespace lagwise::forecast
