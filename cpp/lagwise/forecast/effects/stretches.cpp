// Weeks that stand out at the same time of each year, such as the run-up to Christmas. Left in,
// they would pass for a new level in a series too short for the members' yearly season; and that
// season is too smooth for a sudden one, such as a summer shutdown.
#include <algorithm>
#include <cmath>

#include "lagwise/forecast/effects/daily_deviations.hpp"
#include "lagwise/forecast/effects/rules.hpp"
#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {
namespace {

using Values = std::vector<double>;

constexpr Position kYear = 365;
// From this length on, only sudden stretches are taken. The last so many years are compared.
constexpr Position kLongHistory = 3 * kYear, kMostYears = 4;
// Shorter stretches are left to the events, which keep their exact dates.
constexpr Position kShortest = 14;
// Days with less than this share of a stretch's size are its shoulders. It is sudden if nearly all
// the others have most of its size.
constexpr double kShoulder = 0.2;
// The sum over its weeks of the squared z-score in the weakest year, which a stretch must pass.
constexpr double kStretchPenalty = 7;

// The median of the seven days around each, which one day's event does not move.
Values weekly_medians(const Values& days) {
  const Position n = std::ssize(days);
  Values medians(n, kMissing);
  for (Position u = 0; u < n; ++u) {
    SortedSample<7> week;
    for (Position v = std::max<Position>(u - 3, 0); v < std::min(u + 4, n); ++v) {
      if (!std::isnan(days[v])) week.add(days[v]);
    }
    if (week.size() >= 3) medians[u] = week.median();
  }
  return medians;
}

// For each day of the year, over its two or more years: the mean deviation, and the one nearest
// zero if all agree in sign. Otherwise both are zero.
struct Agreement {
  Agreement(const Values& deviations, Day first) : mean(kYear), least(kYear) {
    std::vector<SortedSample<kMostYears>> samples(kYear);
    for (Position u = std::ssize(deviations); u-- > 0;) {
      const Date date(first + u);
      SortedSample<kMostYears>& years = samples[date.day_of_year()];
      const bool leap_day = date.month == 2 && date.day == 29;
      if (!std::isnan(deviations[u]) && !years.full() && !leap_day) years.add(deviations[u]);
    }
    for (Position day = 0; day < kYear; ++day) {
      const SortedSample<kMostYears>& years = samples[day];
      if (years.size() < 2) continue;
      mean[day] = years.median();
      least[day] = std::clamp(0.0, years[0], years[years.size() - 1]);
    }
  }

  // The number of days in a run that have this share of its greatest size.
  Position days_above(double share, Position start, Position length) const {
    Values sizes;
    for (Position day = start; day < start + length; ++day)
      sizes.push_back(std::abs(least[day % kYear]));
    const double bar = share * std::ranges::max(sizes);
    return std::ranges::count_if(sizes, [bar](double size) { return size > bar; });
  }

  Values mean, least;
};

void write(const Drivers& drivers, const DailyDeviations& data, const Values& sizes,
           Effects& effects) {
  if (std::ranges::count(sizes, 0.0) == kYear) return;
  double size = 0;
  for (Position t = 0; t < effects.stop(); ++t) {
    const Day day = drivers.days[t];
    if (t == 0 || day != drivers.days[t - 1]) size = sizes[Date(day).day_of_year()];
    if (size == 0) continue;
    if (data.proportional) {
      effects.scale(t, effects.calendar(), 1 + size, std::min(std::abs(size) / 5, 1 + size));
    } else {
      effects.shift(t, effects.calendar(), size, std::abs(size) / 5);
    }
  }
}

}  // namespace

void find_stretches(const Drivers& drivers, Effects& effects) {
  if (drivers.days.empty() || drivers.span() != 1) return;
  const Day history = drivers.days[effects.size() - 1] - drivers.days[0];
  if (history < kYear + kShortest) return;
  const DailyDeviations data(drivers, effects, DailyDeviations::kMostWeeksAround);
  const Values deviations = weekly_medians(data.deviations);
  Values sizes;
  for (const double deviation : deviations) {
    if (!std::isnan(deviation)) sizes.push_back(std::abs(deviation));
  }
  if (data.noise == 0 || std::ssize(sizes) < kYear) return;
  const double noise = (median(sizes) / 0.6745) + (data.noise / 10);
  const Agreement years(deviations, data.first);
  sizes.assign(kYear, 0);
  // The search begins outside any run, so that none is cut in two.
  const Position outside =
      std::ranges::min_element(years.least, {}, [](double x) { return std::abs(x); }) -
      years.least.begin();
  for (Position start = outside, length = 0; start < outside + kYear;
       start += std::max<Position>(length, 1)) {
    // A run of days on which all years lie on one side. It may go on into the next year.
    const double sign = std::copysign(1.0, years.least[start % kYear]);
    const auto score = [&](Position day) { return sign * years.least[day % kYear] / noise; };
    double evidence = 0;
    for (length = 0; length < kYear && score(start + length) > 0.25; ++length)
      evidence += std::pow(score(start + length), 2) / 7;
    if (length < kShortest || evidence < kStretchPenalty) continue;
    const Position core = years.days_above(kShoulder, start, length);
    const bool sudden = years.days_above(0.6, start, length) >= core - 2;
    if (sudden ? core < kShortest : history >= kLongHistory) continue;
    for (Position day = start; day < start + length; ++day)
      sizes[day % kYear] = years.mean[day % kYear];
    const auto name = [&](Position day) { return date_name(Date(day % kYear)); };  // in 1970
    effects.patterns.push_back(name(start) + " to " + name(start + length - 1));
  }
  write(drivers, data, sizes, effects);
}

}  // namespace lagwise::forecast
