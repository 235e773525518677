#include "lagwise/forecast/effects/daily_deviations.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {
namespace {

using Values = std::vector<double>;

constexpr Day kMostDays = 3300;  // nine years

// The mean of each unit that has nearly all its values.
Values unit_means(const DailyDeviations& units, Indices days, Input y) {
  Values sums(units.unit_of(days[y.size() - 1]) + 1), counts = sums;
  for (size_t t = std::ranges::lower_bound(days, units.first) - days.begin(); t < y.size(); ++t) {
    if (std::isnan(y[t])) continue;
    const Position u = units.span == 1 ? days[t] - units.first : units.unit_of(days[t]);
    sums[u] += y[t];
    ++counts[u];
  }
  const double full = std::ranges::max(counts);
  for (size_t u = 0; u < sums.size(); ++u) {
    sums[u] = counts[u] > 0.8 * full ? sums[u] / counts[u] : kMissing;
  }
  return sums;
}

// Noise comes in spells, as in a season of heat waves. A day must also stand out of the weeks
// around it, as measured by a quantile that a few events do not move.
Values spells_of_noise(const Values& sizes, double least) {
  constexpr Position kReach = 28, kTogether = 7;
  const Position n = std::ssize(sizes);
  Values noises, around;
  for (Position first = 0; first < n; first += kTogether) {
    around.clear();
    std::copy_if(sizes.begin() + std::max<Position>(first - kReach, 0),
                 sizes.begin() + std::min(first + kTogether + kReach, n),
                 std::back_inserter(around), [](double size) { return !std::isnan(size); });
    // Two thirds of normal values lie within 0.97 standard deviations. The rest allows for chance.
    const double local = around.empty() ? 0 : order_statistic(around, around.size() * 2 / 3) / 1.1;
    noises.resize(first + kTogether, std::max(local, least));
  }
  return noises;
}

}  // namespace

DailyDeviations::DailyDeviations(const Drivers& drivers, const Effects& effects,
                                 Position weeks_around)
    : span(drivers.span()), first(drivers.days[0]) {
  first += std::max<Day>(drivers.days[effects.size() - 1] - first - kMostDays, 0) / span * span;
  deviations = unit_means(*this, drivers.days, effects.adjusted);
  const Position n = std::ssize(deviations), week = span == 1 ? 7 : 1;
  Values usual(n, kMissing);
  Position known = 0, positive = 0;
  for (Position u = 0; u < n; ++u) {
    SortedSample<2 * kMostWeeksAround> around;
    for (Position k = -weeks_around; k <= weeks_around; ++k) {
      const Position other = u + (k * week);
      if (k != 0 && other >= 0 && other < n && !std::isnan(deviations[other]))
        around.add(deviations[other]);
    }
    if (around.size() < 2) continue;
    usual[u] = around.median();
    ++known;
    positive += usual[u] > 0 ? 1 : 0;
  }
  proportional = effects.nonnegative && 2 * positive > known &&
                 std::ranges::none_of(deviations, [](double value) { return value < 0; });
  Values sizes(n, kMissing);
  double magnitude = 0;
  for (Position u = 0; u < n; ++u) {
    // Zeros among zeros, as before a launch, say nothing about the noise.
    const bool idle = usual[u] == 0 && deviations[u] == 0;
    deviations[u] -= usual[u];
    if (proportional) deviations[u] = usual[u] > 0 ? deviations[u] / usual[u] : kMissing;
    if (std::isnan(deviations[u]) || idle) continue;
    sizes[u] = std::abs(deviations[u]);
    magnitude = std::max(magnitude, proportional ? 1 : std::abs(usual[u]));
  }
  Values measured = sizes;
  std::erase_if(measured, [](double size) { return std::isnan(size); });
  if (measured.size() < 10) return;
  // 80% of normal values lie within 1.28 standard deviations.
  noise = (order_statistic(measured, measured.size() * 4 / 5) / 1.28) + (1e-9 * magnitude);
  local_noise = spells_of_noise(sizes, noise);
  if (span == 1) compare_weekdays(drivers, effects, usual);
}

void DailyDeviations::compare_weekdays(const Drivers& drivers, const Effects& effects,
                                       const Values& usual) {
  Values means(7), counts(7);
  for (size_t u = 0; u < usual.size(); ++u) {
    if (!std::isnan(usual[u])) means[u % 7] += (usual[u] - means[u % 7]) / ++counts[u % 7];
  }
  if (std::ranges::min(counts) == 0) return;  // a week without its weekend has no day of rest
  const auto gap = [&](double from, double to) {
    return !proportional ? to - from : from > 0 ? (to / from) - 1 : 0;
  };
  const Position quietest = std::ranges::min_element(means) - means.begin();
  if (gap(std::ranges::max(means), means[quietest]) > -noise) return;
  for (const double mean : means) to_quietest.push_back(gap(mean, means[quietest]));

  // The same for each time of day, from the last year.
  const Indices days = drivers.days;
  const Position n = effects.size(), day = std::ranges::count(days, days[n - 1] - 1),
                 week = 7 * day;
  Values profile(week), seen(week);
  Position quiet_start = 0;
  for (Position t = std::max<Position>(n - (52 * week), 1); t < n; ++t) {
    const double value = effects.adjusted[t];
    if (!std::isnan(value)) profile[t % week] += (value - profile[t % week]) / ++seen[t % week];
    if (days[t] > days[t - 1] && (days[t] - first) % 7 == quietest) quiet_start = t % week;
  }
  for (Position place = 0; place < week; ++place) {
    const double quiet = profile[(quiet_start + ((place - quiet_start + week) % day)) % week];
    to_quietest_by_position.push_back(
        std::min(gap(profile[place], quiet), proportional ? 1 : kInfinity));
  }
  if (week == 0) to_quietest.clear();
}

}  // namespace lagwise::forecast
