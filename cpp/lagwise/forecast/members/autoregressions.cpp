// Least-squares autoregressions on a few short and seasonal lags.
#include <algorithm>
#include <iterator>
#include <numeric>

#include "lagwise/forecast/cholesky.hpp"
#include "lagwise/forecast/members.hpp"
#include "lagwise/forecast/order_statistics.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise::forecast {
namespace {

// A series without a season has little else to go by, and gets all its rows.
constexpr Position kRows = 480, kRowsALag = 6;
constexpr size_t kMostLags = 13;
// The ridge penalty, in rows' worth of the series' mean squared change.
constexpr double kPenalty = 2;

// The lags that n values can carry, in order of their use.
std::vector<Position> lags_for(const Seasons& seasons, Position n) {
  const Position s = seasons.first.length(), l = seasons.second.length();
  std::vector<Position> lags;
  Position longest = 0;
  for (const Position lag : std::initializer_list<Position>{
           1, s, s + 1, 2, l, l + 1, 3, 2 * s, (2 * s) + 1, l - 1, 4, 5, 9, 13, 6, 7, 8}) {
    const Position reach = std::max(longest, lag);
    const bool fits = n - reach >= std::max(kRowsALag * (std::ssize(lags) + 1), reach / 2);
    if (lag > 0 && fits && lags.size() < kMostLags && std::ranges::count(lags, lag) == 0) {
      lags.push_back(lag);
      longest = reach;
    }
  }
  std::ranges::sort(lags);  // so that the recursion waits for the latest values last
  return lags;
}

// Appends `steps` forecasts to w, whose mean is zero.
void extend(std::vector<double>& w, const std::vector<Position>& lags, Position steps) {
  const Position n = std::ssize(w), rows = lags.empty() ? 0 : n - std::ranges::max(lags);
  const size_t p = lags.size();
  const auto column = [&](Position lag) { return Input(w).subspan(n - rows - lag, rows); };
  std::array<double, kMostLags * kMostLags> products;
  std::array<double, kMostLags> phi;
  const Table<double> gram{products.data(), p, p};
  const double change =
      p > 0 ? squared_distance(column(0), column(1)) / static_cast<double>(rows) : 0;
  for (size_t i = 0; i < p; ++i) {
    phi[i] = dot(column(0), column(lags[i]));
    for (size_t j = 0; j <= i; ++j) gram[i][j] = dot(column(lags[i]), column(lags[j]));
    gram[i][i] += (lags[i] == 1 ? 0 : kPenalty * change / 2) + (1e-9 * gram[i][i]) + 1e-24;
  }
  solve_positive(gram, Output(phi).first(p));
  // The recursion may be unstable, so it is kept near the values seen.
  const auto [low, high] = extremes(w);
  const double floor = (2 * low) - high, ceiling = (2 * high) - low;
  w.resize(n + steps);
  if (p == 0) return;
  // Each value waits only for the one before it, which stays in a register. The first lag is 1.
  double value = w[n - 1];
  for (Position t = n; t < n + steps; ++t) {
    std::array<double, 2> older{};
    for (size_t i = p - 1; i > 1; i -= 2) {
      older[0] += phi[i] * w[t - lags[i]];
      older[1] += phi[i - 1] * w[t - lags[i - 1]];
    }
    if (p % 2 == 0) older[1] += phi[1] * w[t - lags[1]];
    value = (older[0] + older[1]) + (phi[0] * value);
    if (value < floor || value > ceiling || std::abs(value) < 1e-100) [[unlikely]] {
      value = std::abs(value) < 1e-100 ? 0 : std::clamp(value, floor, ceiling);
    }
    w[t] = value;
  }
}

// Models the series differenced at `difference`, or as it is for 0.
void autoregression(const Origin& origin, Transform transform, Position difference,
                    Forecasts& out) {
  const Scaled& z = origin.series.on(transform);
  if (origin.length() <= difference) difference = 0;
  const std::vector<Position> lags = lags_for(origin.seasons, origin.length() - difference);
  const Position reach = lags.empty() ? 0 : std::ranges::max(lags), steps = origin.steps.back();
  const Position rows = origin.series.seasons.first.exists() ? kRows : origin.length();
  const Position n = std::min(origin.length() - difference, rows + reach), start = origin.end - n;
  std::vector<double> w(n);
  for (Position t = 0; t < n; ++t) {
    w[t] = z[start + t] - (difference > 0 ? z[start + t - difference] : 0);
  }
  const double mean = std::reduce(w.begin(), w.end()) / static_cast<double>(n);
  for (double& value : w) value -= mean;
  extend(w, lags, steps);
  for (Position t = n; t < n + steps; ++t) {
    const Position earlier = t - difference;
    w[t] += mean + (difference == 0 ? 0 : earlier < n ? z[start + earlier] : w[earlier]);
  }
  const auto name = [&] {
    return "autoregression on " + std::to_string(lags.size()) + " lags" +
           (difference > 0 ? " of the differences at lag " + std::to_string(difference) : "");
  };
  out.add(name, [&](size_t j) { return z.inverse(w[n - 1 + origin.steps[j]]); });
}

}  // namespace

void autoregressions(const Origin& origin, Forecasts& out) {
  autoregression(origin, Transform::plain, 0, out);
  autoregression(origin, Transform::plain, 1, out);
  autoregression(origin, Transform::root, origin.seasons.first.length(), out);
}

}  // namespace lagwise::forecast
