#include "lagwise/forecast/seasonal_profiles.hpp"

#include <algorithm>

#include "lagwise/forecast/profile.hpp"

namespace lagwise::forecast {

std::vector<double> seasonal_profiles(const Series& series, Steps steps) {
  const Origin origin(series, series.size, steps);
  const std::array seasons{series.seasons.first, series.seasons.second, series.seasons.longest};
  const double level = origin.last_mean(series.plain(), seasons.back().length());
  std::vector<double> parts(steps.size() * seasons.size());
  Profiles profiles(origin);
  Profile* shorter = nullptr;
  for (size_t k = 0; k < seasons.size(); ++k) {
    if (k > 0 && seasons[k] == seasons[k - 1]) continue;
    Averaging averaging{.memory = 0.85, .proportional = true};
    // A year is followed as a smooth course, by whole cycles of the season before it.
    if (k > 0 && !seasons[k].whole()) {
      const Position cycle = seasons[k - 1].length();
      averaging.width = std::max<Position>(seasons[k].length() / 13 / cycle, 1) * cycle;
    }
    Profile& profile = profiles.of(Transform::plain, seasons[k], averaging, shorter);
    for (size_t j = 0; j < steps.size(); ++j) {
      const Position t = origin.target(j);
      const double own = profile.at(t) - (shorter != nullptr ? shorter->at(t) : 0);
      parts[(j * seasons.size()) + k] = series.unit * (profile.value_at(level, own) - level);
    }
    shorter = &profile;
  }
  return parts;
}

}  // namespace lagwise::forecast
