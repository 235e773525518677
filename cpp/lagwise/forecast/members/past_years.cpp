// The smoothed course of the longest season in its last cycles, plus the profile of the shorter
// ones. Unlike a decomposition it is not shrunk, so one year of history is enough.
#include <algorithm>

#include "lagwise/forecast/members.hpp"
#include "lagwise/forecast/order_statistics.hpp"
#include "lagwise/forecast/profile.hpp"

namespace lagwise::forecast {

void past_years(const Origin& origin, Forecasts& out) {
  const Season longest = origin.seasons.longest, inner = origin.seasons.inner();
  const Scaled& x = origin.series.plain();
  const Position cycle = inner.length(), end = origin.end;
  const Position width =
      std::min(std::max<Position>(longest.length() / 26 / cycle, 1) * cycle, end);
  Profile shape(origin, x, inner, {.memory = 0.8, .proportional = true});
  // The median over up to `cycles` cycles of the mean around position t.
  const auto course = [&](Position t, Position before, Position cycles) {
    SortedSample<3> sample;
    const Position nearest = longest.cycles_back(t, before);
    for (Position k = nearest; k < nearest + cycles && (k == nearest || t >= longest.lag(k)); ++k) {
      const Position start = std::clamp<Position>(t - longest.lag(k) - (width / 2), 0, end - width);
      sample.add(x.mean(start, start + width));
    }
    return sample.median();
  };
  const auto name = [&](const char* which) {
    return longest.exists() ? "smoothed " + std::string(which) + " of " + longest.name()
                            : "last value";
  };
  out.add([&] { return name("last cycle"); },
          [&](size_t j) {
            return shape.value_at(course(origin.target(j), end, 1), shape.at(origin.target(j)));
          });
  // What the last windows gained on those cycles, in proportion where the data allow.
  const double kappa = origin.series.kappa;
  double now = 0, then = 0;
  for (Position t = end - width; t >= std::max(end - (3 * width), longest.length() - (width / 2));
       t -= width) {
    now += x.mean(t, t + width) / 3;
    then += course(t + (width / 2), t + (width / 2), 3) / 3;
  }
  const double gain = (now - then) / std::max(1 + (kappa * then), 0.3);
  out.add(
      [&] { return longest.exists() ? name("last cycles") + " at today's level" : "last value"; },
      [&](size_t j) {
        const double level =
            longest.exists() ? shape.value_at(course(origin.target(j), end, 3), gain) : x[end - 1];
        return shape.value_at(level, shape.at(origin.target(j)));
      });
}

}  // namespace lagwise::forecast
