#include "lagwise/forecast/effects/effects.hpp"

#include <algorithm>
#include <cmath>

#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {

Effects::Effects(Input y, Position ahead, const Drivers& drivers, bool never_negative)
    : nonnegative(never_negative),
      adjusted(y.begin(), y.end()),
      past_factors(y.size(), 1.0),
      future(ahead),
      used(drivers.regressors.columns + 1),
      changes_(ahead) {
  const auto rows = static_cast<size_t>(stop());
  require(drivers.regressors.columns == 0 || drivers.regressors.rows == rows,
          "regressors lack rows");
  require(drivers.days.empty() || drivers.days.size() == rows, "expected a day for each position");
  require(std::ranges::is_sorted(drivers.days), "days must be in order");
}

void Effects::scale(Position t, size_t source, double factor, double spread) {
  used[source] = true;
  if (t < size()) {
    adjusted[t] = factor > 0 ? adjusted[t] / factor : kMissing;
    if (factor > 0) past_factors[t] *= factor;
    return;
  }
  // Later findings act first on the way back, so they pass through the factor so far.
  Effect& effect = future[t - size()];
  effect.factor_spread = std::hypot(effect.factor_spread * factor, effect.factor * spread);
  effect.factor *= factor;
  changes_[t - size()].push_back({source, factor, 0});
}

void Effects::shift(Position t, size_t source, double amount, double spread) {
  used[source] = true;
  if (t < size()) {
    adjusted[t] -= amount;
    return;
  }
  Effect& effect = future[t - size()];
  effect.shift += effect.factor * amount;
  effect.shift_spread = std::hypot(effect.shift_spread, effect.factor * spread);
  changes_[t - size()].push_back({source, 1, amount});
}

void Effects::limit(double factor) {
  for (size_t j = 0; j < future.size(); ++j) {
    Effect& effect = future[j];
    if (effect.factor <= factor) continue;
    const double share = factor / effect.factor;
    std::ranges::max_element(changes_[j], {}, &Change::factor)->factor *= share;
    effect = {1, 0, share * effect.factor_spread, share * effect.shift_spread};
    for (const Change& change : changes_[j]) {
      effect.shift += effect.factor * change.shift;
      effect.factor *= change.factor;
    }
  }
}

std::vector<double> Effects::contributions(Position h, double value) const {
  std::vector<double> parts(used.size());
  const std::vector<Change>& changes = changes_[h - 1];
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    const double added = ((change->factor - 1) * value) + change->shift;
    parts[change->source] += added;
    value += added;
  }
  return parts;
}

// A regressor closes the series if the series is zero wherever that regressor is zero, as with
// "open", or wherever a flag such as "closed" is raised; and is seldom zero otherwise.
void find_closures(const Drivers& drivers, Effects& effects) {
  const Table<const double> x = drivers.regressors;
  for (size_t j = 0; j < x.columns; ++j) {
    for (const double closed : {0.0, 1.0}) {
      double shut = 0, shut_zeros = 0, open = 0, open_zeros = 0;
      bool flag = true;
      for (Position t = 0; t < effects.size(); ++t) {
        const double value = effects.adjusted[t];
        if (std::isnan(value) || std::isnan(x[t][j])) continue;
        flag &= x[t][j] == 0 || x[t][j] == 1;
        ++(x[t][j] == closed ? shut : open);
        if (value == 0) ++(x[t][j] == closed ? shut_zeros : open_zeros);
      }
      const double by_chance = std::pow((open_zeros + 1) / (open + 2), shut_zeros);
      if (shut_zeros < 0.98 * shut || by_chance > 1e-3 || (closed == 1 && !flag)) continue;
      for (Position t = 0; t < effects.stop(); ++t) {
        if (x[t][j] == closed) effects.scale(t, j, 0);
      }
    }
  }
}

Effects find_effects(Input y, const Drivers& drivers, Input periods, Position ahead,
                     bool nonnegative) {
  constexpr Position kFewestValues = 4;
  Effects effects(y, ahead, drivers, nonnegative);
  const auto enough = [&] {
    return std::ranges::count_if(effects.adjusted, [](double v) { return !std::isnan(v); }) >=
           kFewestValues;
  };
  if (enough()) find_closures(drivers, effects);
  if (enough()) find_regression(drivers, Seasons::of(periods, effects.size()), effects);
  if (enough()) find_stretches(drivers, effects);
  if (enough()) find_events(drivers, effects);
  if (!enough()) return {y, ahead, drivers, nonnegative};
  // A share of a tiny usual value, or a regressor far from its past, can make any factor. None may
  // take the adjusted series far beyond the largest value that was ever seen.
  constexpr double kBeyond = 10;
  const double largest = extremes(y).second, adjusted = extremes(effects.adjusted).second;
  if (!(largest > 0 && adjusted > 0)) return effects;
  if (adjusted > kBeyond * largest && std::ranges::min(effects.past_factors) < 1e-3) {
    return {y, ahead, drivers, nonnegative};
  }
  effects.limit(kBeyond * std::max(largest / adjusted, 1.0));
  return effects;
}

}  // namespace lagwise::forecast
