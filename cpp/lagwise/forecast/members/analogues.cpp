// What followed when the series looked as it does now, at the same place in its season.
#include <algorithm>
#include <cmath>

#include "lagwise/forecast/members.hpp"

namespace lagwise::forecast {
namespace {

constexpr Position kCandidates = 60, kBlocks = 12;
constexpr size_t kNearest = 12;

struct Analogue {
  double distance, offset;
  Position lag;
};

// The lags at which the last values were most alike; as they are, or apart from their level.
std::vector<Analogue> nearest(const Origin& origin, bool relative) {
  const Scaled& x = origin.series.plain();
  const Season season = origin.seasons.first;
  const Position span = std::max<Position>(season.length(), 6);
  const Position width = (span + kBlocks - 1) / kBlocks, blocks = span / width;
  const auto block = [&](Position i, Position lag) {
    const Position stop = origin.end - lag - (i * width);
    return width == 1 ? x[stop - 1] : x.mean(stop - width, stop);
  };
  std::vector<Analogue> found;
  for (Position k = 1; k <= kCandidates && season.lag(k) + span <= origin.length(); ++k) {
    const Position lag = season.lag(k);
    double weights = 0, sum = 0, squares = 0, weight = 1;
    for (Position i = 0; i < blocks; ++i, weight *= 0.85) {
      const double difference = block(i, 0) - block(i, lag);
      weights += weight;
      sum += weight * difference;
      squares += weight * difference * difference;
    }
    const double offset = relative ? sum / weights : 0;
    const double distance = std::max((squares / weights) - (offset * offset), 0.0) + 1e-12;
    // Among equals, the more recent is the better guide.
    found.push_back({distance * (1 + (0.02 * static_cast<double>(k))), offset, lag});
  }
  const auto last = found.begin() + static_cast<Position>(std::min(found.size(), kNearest));
  std::ranges::partial_sort(found, last, {}, &Analogue::distance);
  found.erase(last, found.end());
  return found;
}

}  // namespace

void analogues(const Origin& origin, Forecasts& out) {
  const Scaled& x = origin.series.plain();
  for (const bool relative : {false, true}) {
    const std::vector<Analogue> found = nearest(origin, relative);
    const auto name = [&] { return relative ? "past of a like shape" : "past of a like level"; };
    out.add(name, [&](size_t j) {
      double sum = 0, weights = 0;
      for (const auto& [distance, offset, lag] : found) {
        // What lies beyond the origin is itself forecast by the same lag.
        const Position repeats = origin.steps[j] <= lag ? 1 : ((origin.steps[j] - 1) / lag) + 1;
        const double closeness = found[0].distance / distance, weight = closeness * closeness;
        sum += weight * (x[origin.target(j) - (repeats * lag)] + offset);
        weights += weight;
      }
      return found.empty() ? x[origin.end - 1] : sum / weights;
    });
  }
}

}  // namespace lagwise::forecast
