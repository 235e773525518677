#include "lagwise/explore/periods.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "lagwise/explore/calendar_period.hpp"
#include "lagwise/explore/spectral_lines.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

constexpr size_t kFewestValues = 8;
constexpr double kFalseLines = 0.008;
constexpr double kSmallestShare = 0.01;  // of the strongest season's power
constexpr double kSharpContrast = 30;    // a business cycle seldom stands out more
constexpr double kWeek = 7;
constexpr std::array<double, 15> kUsualPeriods{7,   12,  24,  48,  52,   96,   144, 168,
                                               288, 336, 365, 672, 1440, 2016, 8760};

// A fundamental with the harmonics that were merged into it.
struct Season {
  SpectralLine line;
  double total = 0;        // the power of them all
  bool confirmed = false;  // by the regression on phase means, so its period is exact
  std::vector<SpectralLine> lines{line};

  // How many bins `other` may lie from a harmonic.
  double slack(const SpectralLine& other) const {
    if (confirmed) return std::max(1.5, 0.04 * line.cycles);
    const double error = other.error() + (line.error() * other.cycles / line.cycles);
    return 0.2 + (0.01 * line.cycles) + (3 * error);
  }

  // Which of its harmonics `other` is, or zero.
  double harmonic(const SpectralLine& other) const {
    const double number = std::round(other.cycles / line.cycles);
    return std::abs(other.cycles - (number * line.cycles)) < slack(other) ? number : 0;
  }

  void absorb(const Season& other) {
    const double number = harmonic(other.line);
    total += other.total;
    lines.push_back(other.line);
    // A harmonic measures the fundamental's frequency `number` times as finely.
    if (other.line.error() < number * line.error()) {
      line.cycles = other.line.cycles / number;
      line.contrast = std::min(other.line.contrast * number * number, 1e12);
    }
  }

  // A harmonic is a season of its own if it towers over the ones before it, as the day does over
  // the other harmonics of the week.
  bool absorbs(const Season& other, double number) const {
    if (other.confirmed && line.contrast < kSharpContrast) return false;
    if (confirmed || (number < kWeek && !other.confirmed)) return true;
    return std::ranges::any_of(lines, [&](const SpectralLine& before) {
      return 3.2 * before.cycles > other.line.cycles && 2 * before.power > other.line.power;
    });
  }
};

double cycles_of(const Season& season) { return season.line.cycles; }

// The calendar's period stands in for the lines on its harmonics, unless the strongest line shows
// that the true period is only near it.
void add_calendar_season(double period, double length, const WhitenedSpectrum& spectrum,
                         std::vector<Season>& seasons) {
  Season season{{length / period, 0, kInfinity}, 0, true};
  if (!seasons.empty()) {
    const SpectralLine& top = seasons.front().line;
    const double number = season.harmonic(top);
    const double miss = std::abs(top.cycles - (number * season.line.cycles));
    if (number > 0 && miss > std::max({0.25, 0.02 * top.cycles, 4 * top.error()})) return;
  }
  for (int number = 1; 2 * number <= period; ++number) {
    const double power = spectrum.power(number * season.line.cycles);
    season.line.power = std::max(season.line.power, power);
    season.total += power;
  }
  std::erase_if(seasons, [&](const Season& other) { return season.harmonic(other.line) > 0; });
  seasons.push_back(season);
}

std::vector<Season> merge_harmonics(std::vector<Season> lines) {
  std::ranges::sort(lines, {}, cycles_of);
  std::vector<Season> seasons;
  for (const Season& next : lines) {
    const auto owner = std::find_if(seasons.rbegin(), seasons.rend(), [&](const Season& season) {
      const double number = season.harmonic(next.line);
      return number >= 2 && season.absorbs(next, number);
    });
    if (owner == seasons.rend()) {
      seasons.push_back(next);
    } else {
      owner->absorb(next);
    }
  }
  std::ranges::sort(seasons, std::greater<>(), &Season::total);
  return seasons;
}

// The simplest period that the line's accuracy allows.
double rounded_period(const SpectralLine& line, double length) {
  const auto miss = [&](double period) { return std::abs((length / period) - line.cycles); };
  const double usual = std::ranges::min(kUsualPeriods, {}, miss);
  if (miss(usual) < std::max(0.03 + (2.5 * line.error()), 0.002 * line.cycles)) return usual;
  const double whole = std::round(length / line.cycles);
  if (miss(whole) < 0.05 + (4 * line.error())) return whole;
  return std::round(1e4 * length / line.cycles) / 1e4;
}

// Slow noise often hides a week's fundamental, and leaves only its harmonics beside the day.
void gather_week(std::vector<Season>& seasons, double length) {
  const double day = rounded_period(seasons.front().line, length);
  if (std::fmod(day, 24) != 0 || day == 168 || 2 * kWeek * day > length) return;
  Season week{{length / (kWeek * day), 0, kInfinity}};
  std::erase_if(seasons, [&](const Season& other) {
    const double number = week.harmonic(other.line);
    if (number == 0 || number == kWeek) return false;
    week.total += other.total;
    return true;
  });
  seasons.push_back(week);
  std::ranges::sort(seasons, std::greater<>(), &Season::total);
}

// Three or more seasons that are all harmonics of one frequency, too exactly for chance, are one
// season whose fundamental happens to be weak.
void gather_under_fundamental(std::vector<Season>& seasons) {
  if (seasons.size() < 3 || (seasons[0].confirmed && seasons[0].total > 2 * seasons[1].total))
    return;
  std::vector<Season> rising = seasons;
  std::ranges::sort(rising, {}, cycles_of);
  const SpectralLine& lowest = rising.front().line;
  for (int number = 1; number <= 6 && 2 * number < lowest.cycles; ++number) {
    Season common{{lowest.cycles / number, 0, lowest.contrast * number * number}};
    double chance = number;
    for (const Season& season : rising) {
      if (common.harmonic(season.line) == 0) chance = kInfinity;
      if (chance == kInfinity) break;
      if (&season != rising.data())
        chance *= std::min(2 * common.slack(season.line) / common.line.cycles, 1.0);
      common.absorb(season);
    }
    if (chance < 0.05) {
      seasons = {common};
      return;
    }
  }
}

}  // namespace

void detect_periods(Input y, Output out) {
  std::ranges::fill(out, kMissing);
  while (!y.empty() && std::isnan(y.front())) y = y.subspan(1);
  while (!y.empty() && std::isnan(y.back())) y = y.first(y.size() - 1);
  const Summary summary = summarise(y);
  if (summary.count < kFewestValues) return;
  const std::vector<double> x = residuals(y, summary, fit_line(y, summary));
  if (summary.only_rounding(summarise(x).spread * summary.scale.unit)) return;

  const auto length = static_cast<double>(y.size());
  const WhitenedSpectrum spectrum(x);
  std::vector<Season> seasons;
  for (const SpectralLine& line : spectrum.lines(kFalseLines))
    seasons.push_back({line, line.power});
  if (const size_t period = calendar_period(x); period > 0) {
    add_calendar_season(static_cast<double>(period), length, spectrum, seasons);
  }
  if (seasons.empty()) return;
  seasons = merge_harmonics(seasons);
  gather_week(seasons, length);
  gather_under_fundamental(seasons);
  for (size_t i = 0; i < std::min(out.size(), seasons.size()); ++i) {
    if (seasons[i].total < kSmallestShare * seasons.front().total) break;
    const Season& season = seasons[i];
    out[i] = season.confirmed ? std::round(length / season.line.cycles)
                              : rounded_period(season.line, length);
  }
}

}  // namespace lagwise
