#include "lagwise/forecast/climatology.hpp"

#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {

Climatology::Climatology(const Origin& origin, Season season, Position cycles, Position neighbours,
                         Position spacing)
    : origin_(origin),
      season_(season),
      cycles_(cycles),
      neighbours_(neighbours),
      spacing_(spacing),
      grain_(std::max<Position>(origin.seasons.first.length() / 96, 1)),
      known_((season.length() / grain_) + 1) {}

const Quantiles& Climatology::at(Position h) {
  const Position last = origin_.end - 1, length = season_.length();
  const Position within = last + h - season_.lag(season_.cycles_back(last + h, origin_.end));
  const Position place = std::min(last - within, length - 1) / grain_;
  std::optional<Quantiles>& known = known_[place];
  if (known) return *known;
  const Position centre = std::max<Position>(last - (place * grain_) - (grain_ / 2), 0);
  std::vector<double> sample;
  sample.reserve(cycles_ * neighbours_);
  for (Position k = 0; k < cycles_ && centre >= season_.lag(k); ++k) {
    for (Position i = 0; i < neighbours_; ++i) {
      const Position t = centre - season_.lag(k) + ((i - (neighbours_ / 2)) * spacing_);
      if (t >= 0 && t <= last) sample.push_back(origin_.series.plain()[t]);
    }
  }
  std::ranges::sort(sample);
  Quantiles& found = known.emplace();
  for (size_t i = 0; i < kLevels.size(); ++i) found[i] = sorted_quantile(sample, kLevels[i]);
  return found;
}

}  // namespace lagwise::forecast
