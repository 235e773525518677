#include "lagwise/forecast/calendar_seasons.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

namespace lagwise::forecast {

std::string Season::name() const {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.6g", period);
  return text.data();
}

Seasons Seasons::of(Input periods, Position n) {
  std::vector<double> carried;
  for (const double period : periods) {
    if (period >= 2 && period + 1 < static_cast<double>(n)) carried.push_back(period);
  }
  if (carried.empty()) return {};
  std::ranges::sort(carried);
  carried.erase(std::unique(carried.begin(), carried.end()), carried.end());
  // Of nested periods the longest two are enough, since the day's pattern holds the hour's.
  Season first{carried.front()}, second = first;
  for (const double period : carried) {
    if (period > second.period && std::fmod(period, second.period) == 0) {
      first = second;
      second = {period};
    }
  }
  if (carried.back() == second.period) return Seasons{first, second, second}.within(n);
  // Whole cycles of the shorter season fit into the lag only if they shift it by little.
  const bool aligned = second.whole() && carried.back() >= 20 * second.period;
  const Season longest{carried.back(), aligned ? second.length() : 1};
  if (first == second) second = carried[1] == longest.period ? longest : Season{carried[1]};
  return Seasons{first, second, longest}.within(n);
}

Seasons Seasons::within(Position n) const {
  const auto carried = [n](Season season, Season shorter) {
    return season.length() < n ? season : shorter;
  };
  const Season a = carried(first, {}), b = carried(second, a);
  return {a, b, carried(longest, b)};
}

}  // namespace lagwise::forecast
