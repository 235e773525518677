#include "lagwise/forecast/forecaster.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "lagwise/explore/periods.hpp"
#include "lagwise/forecast/seasonal_profiles.hpp"

namespace lagwise::forecast {
namespace {

constexpr Position kFewestToModel = 4;
// The fewest zeros that show that a series has ended.
constexpr Position kShortestEnd = 18;

// x[t] = x[t - lag] + rise, with errors that add up from cycle to cycle.
struct SeasonalWalk {
  Position lag = 1;
  double rise = 0, spread = 0;
};

// The rise with which the observed values repeat at this lag, if they do so to within rounding.
std::optional<double> exact_rise(const Series& series, Position lag) {
  const Scaled& x = series.plain();
  const double rounding = 1e-11 + (2e-15 * std::abs(series.centre) / series.unit);
  // Bounds on the rise, which must not cross.
  double at_most = kInfinity, at_least = -kInfinity;
  Position pairs = 0;
  for (Position t = series.size - 1; t >= series.first + lag; --t) {
    if (series.observed[t] == 0) continue;
    Position earlier = t - lag;
    double cycles = 1;
    for (; earlier >= 0 && series.observed[earlier] == 0; earlier -= lag) ++cycles;
    if (earlier < 0) continue;
    // Across a gap, each missing cycle may have risen or, like a holiday, have been skipped.
    const double change = x[t] - x[earlier];
    at_most = std::min(at_most, std::max(change, change / cycles));
    at_least = std::max(at_least, std::min(change, change / cycles));
    if (at_least - at_most > rounding) return {};
    pairs += cycles == 1 ? 1 : 0;
  }
  // Sparse sales repeat by chance, and an item that has sold once may sell again.
  const bool sparse = series.count > 0 && !series.outliers.empty() && std::abs(at_most) <= rounding;
  if (sparse || pairs < std::max(kFewestToModel - 1, std::min<Position>(lag, 12))) return {};
  return (at_most + at_least) / 2;
}

// Whether the series has been zero for longer than any season or any earlier pause could explain.
bool has_ended(const Series& series) {
  const auto zero = [&](Position t) { return 1 + (series.kappa * series.plain()[t]) < 1e-12; };
  Position t = series.size - 1, pause = 0, longest = 0;
  while (t >= 0 && zero(t)) --t;
  const Position run = series.size - 1 - t;
  if (run < std::max<Position>(3 * series.seasons.longest.length() / 2, kShortestEnd)) return false;
  for (; t >= 0; --t) {
    if (!zero(t)) longest = std::max(longest, pause);
    pause = zero(t) ? pause + 1 : 0;
  }
  // An item that sold a few at a time was never far from zero.
  return run >= 3 * (longest + 1) && series.count < 0.1;
}

std::optional<SeasonalWalk> exact_pattern(const Series& series) {
  if (std::ssize(series.raw) > series.size) return {};
  if (has_ended(series)) return SeasonalWalk{};
  for (const Season& season : {Season{}, series.seasons.first, series.seasons.second}) {
    if (const auto rise = exact_rise(series, season.length())) {
      return SeasonalWalk{season.length(), *rise, 0};
    }
  }
  return {};
}

// A few values say little about their own noise, so a quarter of their size is added to their
// range.
SeasonalWalk vague_walk(const Series& series) {
  const double size = series.centre == 0 ? 1 : std::abs(series.centre) / series.unit;
  return {1, 0, std::max((series.highest - series.lowest) + (size / 4), series.count)};
}

void continue_walk(const Series& series, const SeasonalWalk& walk, Steps steps,
                   const Combination& out) {
  for (size_t j = 0; j < steps.size(); ++j) {
    const Position cycles = ((steps[j] - 1) / walk.lag) + 1;
    const double point = series.plain()[series.size - 1 + steps[j] - (cycles * walk.lag)] +
                         (static_cast<double>(cycles) * walk.rise);
    const double spread = walk.spread * std::sqrt(static_cast<double>(cycles));
    for (size_t i = 0; i < kLevels.size(); ++i) {
      out.quantiles[j][i] = point + (spread * normal_scores()[i]);
    }
    out.loading[j] = 1;
    out.time[j] = std::log(static_cast<double>(steps[j])) / 2;
  }
}

void explain(const Series& series, Basis basis, Steps steps, Explanation& out) {
  out.basis = basis;
  out.profiles = seasonal_profiles(series, steps);
  out.seasons = series.seasons;
  out.first = series.skipped;
  out.doubted_from = series.skipped + series.size;
  for (const Position t : series.outliers) out.outliers.push_back(series.skipped + t);
}

void combine_members(const Combiner& combiner, const Series& series, Steps steps, Combination out,
                     Explanation* explanation) {
  Features features(series, steps, explanation != nullptr);
  const Forecasts& members = features.members();
  if (explanation != nullptr) {
    explanation->names = members.names();
    explanation->weights.resize(steps.size() * members.members());
    out.weights = {explanation->weights.data(), steps.size(), members.members()};
    for (size_t j = 0; j < steps.size(); ++j) {
      for (size_t m = 0; m < members.members(); ++m) {
        explanation->forecasts.push_back(series.in_units(members(m, j)));
      }
    }
  }
  combiner.combine(features, steps, out);
}

void forecast_adjusted(const Combiner& combiner, const Series& series, Steps steps,
                       const Combination& out, Explanation* explanation) {
  std::vector<Position> ahead(steps.begin(), steps.end());
  for (Position& h : ahead) h += series.lead;
  const bool few = std::ranges::count(series.observed, 1) < kFewestToModel;
  const std::optional<SeasonalWalk> walk = few ? vague_walk(series) : exact_pattern(series);
  const Basis basis = few ? Basis::few_values : walk ? Basis::exact_pattern : Basis::ensemble;
  if (explanation != nullptr) explain(series, basis, ahead, *explanation);
  if (walk) {
    continue_walk(series, *walk, ahead, out);
  } else {
    combine_members(combiner, series, ahead, out, explanation);
  }
  for (double& value : Output(out.quantiles.data, steps.size() * kLevels.size())) {
    value = series.in_units(value);
  }
}

// Outliers hide periods, but a season of peaks looks like outliers: so both views are tried.
std::vector<double> periods_in(Input y, const Options& options) {
  constexpr size_t kLongest = 30'000;
  std::vector<double> periods(2);
  y = y.last(std::min(y.size(), kLongest));
  detect_periods(y.first(std::max<size_t>(y.size() - 1, 1)), periods);
  if (std::isnan(periods[0]) && std::ranges::any_of(y, [](double v) { return !std::isnan(v); })) {
    const Series series(y, {}, options);
    if (!series.outliers.empty()) detect_periods(series.plain().window(0, series.size), periods);
  }
  std::erase_if(periods, [](double period) { return std::isnan(period); });
  return periods;
}

// A day of 60, 30, 15 or 5 minutes a step comes with a week, which seldom shows in a spectrum.
void add_week(std::vector<double>& periods) {
  const double longest = periods.empty() ? 0 : std::ranges::max(periods);
  for (const double day : {24, 48, 96, 288}) {
    if (longest == day) periods.push_back(7 * day);
  }
}

// The effect's own uncertainty widens the quantiles, as an independent normal error would.
void put_back(const Effect& effect, Output quantiles) {
  const double median = quantiles[kMedian];
  const double spread = std::hypot(effect.factor_spread * median, effect.shift_spread);
  for (size_t i = 0; i < kLevels.size(); ++i) {
    const double away = effect.factor * (quantiles[i] - median), z = normal_scores()[i];
    quantiles[i] = (effect.factor * median) + effect.shift +
                   (spread > 0 ? std::copysign(std::hypot(away, spread * z), z) : away);
  }
}

void explain_effects(const Effects& effects, Steps steps, const Combination& adjusted,
                     Explanation& out) {
  out.used = effects.used;
  out.patterns = effects.patterns;
  const size_t members = out.names.size();
  for (size_t j = 0; j < steps.size(); ++j) {
    const std::vector<double> parts =
        effects.contributions(steps[j], adjusted.quantiles[j][kMedian]);
    out.contributions.insert(out.contributions.end(), parts.begin(), parts.end());
    const Effect& effect = effects.future[steps[j] - 1];
    for (double& value : Output(out.forecasts).subspan(j * members, members)) {
      value = (effect.factor * value) + effect.shift;
    }
  }
}

}  // namespace

Support forecast_series(const Combiner& combiner, Input y, Input given, const Drivers& drivers,
                        Options options, Steps steps, const Combination& out,
                        Explanation* explanation) {
  require(!steps.empty() && steps[0] > 0 && std::ranges::is_sorted(steps),
          "steps must rise from 1");
  options.nonnegative = options.nonnegative.value_or(never_negative(y));
  const bool unknown = !given.empty() && std::isnan(given[0]);
  std::vector<double> periods =
      unknown ? periods_in(y, options) : std::vector(given.begin(), given.end());
  if (explanation != nullptr) explanation->periods = periods;
  add_week(periods);

  const Effects effects = find_effects(y, drivers, periods, steps.back(), *options.nonnegative);
  if (std::ranges::count(effects.used, true) > 0)
    options.counts = *options.nonnegative && are_small_counts(y);
  const Series series(effects.adjusted, periods, options);
  forecast_adjusted(combiner, series, steps, out, explanation);
  if (explanation != nullptr) explain_effects(effects, steps, out, *explanation);
  for (size_t j = 0; j < steps.size(); ++j)
    put_back(effects.future[steps[j] - 1], out.quantiles[j]);
  return {series.nonnegative, series.count > 0};
}

}  // namespace lagwise::forecast
