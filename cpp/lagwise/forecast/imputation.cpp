#include "lagwise/forecast/imputation.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace lagwise::forecast {

void impute(Output values, const Seasons& seasons) {
  double* const y = values.data();
  const Position n = std::ssize(values);
  double lowest = kInfinity, highest = -kInfinity;
  for (const double value : values) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  for (Position start = 0; start < n; ++start) {
    if (!std::isnan(y[start])) continue;
    Position stop = start;
    while (stop < n && std::isnan(y[stop])) ++stop;
    if (start == 0 || stop == n) {
      std::fill(y + start, y + stop, start == 0 ? y[stop] : y[start - 1]);
      continue;
    }
    const Seasons earlier = seasons.within(start);
    const Position lag = (earlier.second.whole() ? earlier.second : earlier.first).length();
    for (Position t = start; t < stop; ++t) y[t] = y[t - lag];
    const double before = lag > 1 ? y[start - 1] - y[start - 1 - lag] : 0;
    const double after = y[stop] - y[stop - lag];
    for (Position t = start; t < stop; ++t) {
      const double share =
          static_cast<double>(t - start + 1) / static_cast<double>(stop - start + 1);
      y[t] = std::clamp(y[t] + std::lerp(before, after, share), lowest, highest);
    }
  }
}

}  // namespace lagwise::forecast
