#include "lagwise/forecast/traits.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "lagwise/forecast/doubts.hpp"
#include "lagwise/forecast/level_shift.hpp"

namespace lagwise::forecast {
namespace {

using Traits = std::vector<float>;

void add(Traits& out, std::initializer_list<double> values) {
  for (const double value : values) out.push_back(static_cast<float>(value));
}

double log_count(double count) { return std::log1p(count) / 3; }

// The share of the last `count` positions that pass a test.
template <class Test>
double share_of(const Origin& origin, Position count, const Test& test) {
  count = std::min(count, origin.length() - 1);
  double passed = 0;
  for (Position t = origin.end - count; t < origin.end; ++t) passed += test(t) ? 1 : 0;
  return passed / static_cast<double>(std::max<Position>(count, 1));
}

// How long the last positions have passed a test.
template <class Test>
double run_of(const Origin& origin, const Test& test) {
  Position t = origin.end - 1;
  while (t > origin.series.first && test(t)) --t;
  return log_count(static_cast<double>(origin.end - 1 - t));
}

void add_lengths(const Origin& origin, Traits& out) {
  const auto n = static_cast<double>(origin.end);
  const auto [first, second, longest] = origin.seasons;
  add(out,
      {log_count(n) - 1.5, 10 / (n + 5), first.exists() ? 1.0 : 0.0, second != first ? 1.0 : 0.0,
       longest != second ? 1.0 : 0.0, first.whole() ? 0.0 : 1.0, second.whole() ? 0.0 : 1.0});
  for (const Season& season : {first, second, longest}) {
    add(out, {log_count(season.period - 1), season.exists() ? 2 * season.period / n : 0});
  }
}

// Zeros, plateaus, one-way moves, gaps and outliers.
void add_patterns(const Origin& origin, double noise, Traits& out) {
  const Series& series = origin.series;
  const Scaled& x = series.plain();
  const auto least = [&](Position t) { return x[t] < series.lowest + 1e-9; };
  const auto flat = [&](Position t) { return std::abs(x[t] - x[t - 1]) < 1e-9; };
  const auto rising = [&](Position t) { return x[t] > x[t - 1] + 1e-9; };
  const auto falling = [&](Position t) { return x[t] < x[t - 1] - 1e-9; };
  const auto missing = [&](Position t) { return series.observed[t] == 0; };
  for (const Position count : {6, 24, 400}) {
    add(out, {share_of(origin, count, least), share_of(origin, count, flat),
              share_of(origin, count, rising), share_of(origin, count, falling),
              share_of(origin, count, missing)});
  }
  add(out, {run_of(origin, least), run_of(origin, flat), run_of(origin, rising),
            run_of(origin, falling), run_of(origin, [&](Position t) { return !least(t); })});
  const double last = x[origin.end - 1], jump = doubted_jump(series);
  const auto doubted = static_cast<double>(std::ssize(series.raw) - series.size);
  const double vanished = series.kappa > 0 && 1 + (series.kappa * series.raw.back()) < 1e-9 ? 1 : 0;
  // Whether the doubted values agree with each other, and how large they are for the level.
  const double unrest = doubted > 1 ? (series.raw.back() - series.raw[series.size]) / jump : 0;
  add(out, {squash(2 * unrest), std::asinh(jump * series.kappa) / 2});
  add(out, {doubted > 0 ? 1.0 : 0.0, std::min(doubted, 4.0) / 2, std::asinh(jump / noise) / 3,
            vanished, log_count(static_cast<double>(series.outliers.size())),
            2 * (last - series.lowest) - 1, -2 * series.lowest, log_ratio(noise, 0.1),
            std::tanh(series.kappa / 4), std::tanh(series.count / noise / 2)});
}

// The recent course of a series without gaps: its last changes, and its means and its mean absolute
// changes over windows that double.
void add_course(const std::vector<double>& x, double noise, Position windows, Traits& out) {
  const Position n = std::ssize(x);
  for (Position back = 1; back <= windows; ++back) {
    out.push_back(back < n ? squash((x[n - back] - x[n - back - 1]) / noise) / 2 : 0);
  }
  double sum = 0, changes = 0;
  Position seen = 0;
  for (Position i = 0, count = 2; i < windows; ++i, count *= 2) {
    for (; seen < std::min(count, n); ++seen) {
      sum += x[n - 1 - seen];
      changes += seen > 0 ? std::abs(x[n - seen] - x[n - 1 - seen]) : 0;
    }
    const auto size = static_cast<double>(seen);
    add(out, {squash((x[n - 1] - (sum / size)) / noise / std::sqrt(size)),
              log_ratio((changes / std::max(size - 1, 1.0)) + (0.02 * noise), noise)});
  }
}

// The skewness, the tails and the first autocorrelations of the changes.
void add_changes(const std::vector<double>& x, Traits& out) {
  std::vector<double> changes(x.size());
  std::adjacent_difference(x.begin(), x.end(), changes.begin());
  changes.erase(changes.begin());
  const auto n = static_cast<double>(std::max<size_t>(changes.size(), 1));
  const double drift = std::reduce(changes.begin(), changes.end()) / n;
  double absolute = 0, squares = 1e-20, cubes = 0;
  for (double& change : changes) {
    change -= drift;
    absolute += std::abs(change) / n;
    squares += change * change / n;
    cubes += change * change * change / n;
  }
  const double sd = std::sqrt(squares);
  add(out, {squash(drift / sd), squash(drift / sd * std::sqrt(n)) / 2, 3 * (0.8 - (absolute / sd)),
            squash(cubes / squares / sd) / 2});
  for (size_t lag = 1; lag <= 3; ++lag) {
    const Input all(changes);
    const double products = lag < all.size()
                                ? std::inner_product(all.begin() + static_cast<Position>(lag),
                                                     all.end(), all.begin(), 0.0)
                                : 0;
    add(out, {2 * products / n / squares});
  }
}

// The last level shift: its age and size, how sudden it was, and how well the new level has held.
void add_shift(const Decomposition& parts, double kappa, double noise, Traits& out) {
  const LevelShift shift = last_level_shift(parts.adjusted());
  const double rise = shift.after - shift.before, size = std::abs(rise) + (0.3 * noise);
  const auto level = [&](double x) { return std::max(1 + (kappa * x), 0.0) + 0.01; };
  const auto age = static_cast<double>(shift.age);
  add(out, {log_count(age), 1 / age, std::asinh(rise / noise) / 2,
            log_ratio(level(shift.after), level(shift.before)),
            log_ratio(shift.spread_before + (0.03 * size), size),
            log_ratio(shift.spread_after + (0.03 * size), size), squash(shift.step / size),
            squash(3 * shift.drift / size)});
}

// How closely the course of the longest season follows that of a cycle earlier: as it is, and apart
// from its level. Both are measured against how much the course itself varies.
void add_repetition(const Origin& origin, double noise, Traits& out) {
  const Scaled& x = origin.series.plain();
  const Position lag = origin.seasons.longest.length(), cycle = origin.seasons.first.length();
  const Position width = std::max<Position>(lag / 26 > cycle   ? lag / 26 / cycle * cycle
                                            : lag > 20 * cycle ? cycle
                                                               : 1,
                                            1);
  const double year = origin.last_mean(x, lag), floor = 0.01 * noise;
  double variation = 0, blocks = 0, pairs = 0, sum = 0, squares = 0;
  for (Position t = origin.end - width; t >= std::max<Position>(origin.end - lag, 0); t -= width) {
    const double level = x.mean(t, t + width);
    variation += std::pow(level - year, 2);
    ++blocks;
    if (t < lag) continue;
    const double gain = level - x.mean(t - lag, t - lag + width);
    sum += gain;
    squares += gain * gain;
    ++pairs;
  }
  const double spread = std::sqrt(variation / blocks) + floor;
  const double whole = pairs > 0 ? std::sqrt(squares / pairs) + floor : spread;
  const double shape =
      pairs > 1 ? std::sqrt(std::max(squares - (sum * sum / pairs), 0.0) / (pairs - 1)) + floor
                : spread;
  add(out, {log_ratio(whole, spread), log_ratio(shape, spread), log_ratio(spread, noise),
            pairs / blocks});
}

}  // namespace

std::vector<float> traits_of(Profiles& profiles, const Decomposition& parts, double noise) {
  const Origin& origin = profiles.origin();
  Traits out;
  add_lengths(origin, out);
  add_patterns(origin, noise, out);
  add_repetition(origin, noise, out);
  const Averaging robust{.median = true, .proportional = true};
  for (const Position block :
       {Position{1}, std::max<Position>(origin.seasons.first.length() / 8, 2)}) {
    const Decomposition levels(
        profiles, {.first = origin.seasons.first, .averaging = robust, .block = block});
    add_shift(levels, origin.series.kappa, noise, out);
  }
  std::vector<double> adjusted;
  std::ranges::copy_if(parts.adjusted(), std::back_inserter(adjusted),
                       [](double value) { return !std::isnan(value); });
  add_course(adjusted, noise, 7, out);
  add_changes(adjusted, out);
  for (size_t family = 0; family < kFamilies; ++family) {
    add(out, {parts.models().probability(static_cast<Family>(family))});
  }
  add(out, {parts.first_profile().shrinkage(), parts.profile().shrinkage()});

  const Position cycle = std::max<Position>(origin.seasons.first.length(), 4);
  std::vector<double> means;
  for (Position k = std::min<Position>(origin.length() / cycle, 32); k > 0; --k) {
    means.push_back(
        origin.series.plain().mean(origin.end - (k * cycle), origin.end - ((k - 1) * cycle)));
  }
  if (means.empty()) means.push_back(0);
  double change = noise / std::sqrt(static_cast<double>(cycle));
  for (size_t k = 1; k < means.size(); ++k) change += std::abs(means[k] - means[k - 1]);
  change /= static_cast<double>(means.size());
  add(out, {log_ratio(change, noise)});
  add_course(means, change, 5, out);
  add_changes(means, out);
  return out;
}

}  // namespace lagwise::forecast
