// What the series did at the same place in its last cycles: the seasonal naive forecast and its
// kin.
#include "lagwise/forecast/members.hpp"
#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {
namespace {

constexpr std::array<Position, 4> kCycles{1, 3, 7, 21};

// Adds the medians of the last kCycles[0], kCycles[1] … cycles, `count` of them.
void medians(const Origin& origin, const Season& season, size_t count, Forecasts& out) {
  const Scaled& x = origin.series.plain();
  const Position length = season.length();
  std::vector<std::array<double, kCycles.size()>> found(origin.steps.size());
  for (size_t j = 0; j < found.size(); ++j) {
    if (length == 1 && j > 0) {
      found[j] = found[0];
      continue;
    }
    const Position t = origin.target(j);
    SortedSample<kCycles.back()> sample;
    Position k = season.cycles_back(t, origin.end);
    sample.add(x[std::max<Position>(t - season.lag(k++), 0)]);
    for (size_t i = 0; i < count; ++i) {
      for (; std::ssize(sample) < kCycles[i] && t >= season.lag(k); ++k) {
        sample.add(x[t - season.lag(k)]);
      }
      found[j][i] = sample.median();
    }
  }
  for (size_t i = 0; i < count; ++i) {
    const auto name = [&]() -> std::string {
      if (i == 0) return length > 1 ? "last cycle of " + season.name() : "last value";
      return "median of the last " + std::to_string(kCycles[i]) +
             (length > 1 ? " cycles of " + season.name() : " values");
    };
    out.add(name, [&](size_t j) { return found[j][i]; });
  }
}

// The last cycle on the root scale, moved by what the last `count` values gained on the cycle
// before.
void moved(const Origin& origin, const Season& season, Position count, Forecasts& out) {
  const Scaled& z = origin.series.on(Transform::root);
  const Position length = season.length(), end = origin.end;
  count = std::min(count, origin.length() - length);
  const double gain =
      count > 0 ? z.mean(end - count, end) - z.mean(end - count - length, end - length) : 0;
  const auto name = [&] {
    return (length > 1 ? "last cycle of " + season.name() : "last value") + " with recent growth";
  };
  out.add(name, [&](size_t j) {
    const Position k = season.cycles_back(origin.target(j), end);
    const double then = z[std::max(origin.target(j) - season.lag(k), z.first())];
    return z.inverse(then + (static_cast<double>(k) * gain));
  });
}

}  // namespace

void past_cycles(const Origin& origin, Forecasts& out) {
  const auto [first, second, longest] = origin.seasons;
  medians(origin, first, 4, out);
  medians(origin, second, 3, out);
  medians(origin, longest, 2, out);
  moved(origin, first, std::max<Position>(first.length(), 3), out);
  moved(origin, second, std::max<Position>(second.length() / 7, 1), out);
}

}  // namespace lagwise::forecast
