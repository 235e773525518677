// Flat forecasts: the last value, and the median, mean or least of the last ones.
#include "lagwise/forecast/members.hpp"
#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {

void recent_levels(const Origin& origin, Forecasts& out) {
  const Scaled& x = origin.series.plain();
  const auto flat = [&](const char* what, Position count, double level) {
    out.add([&] { return std::string(what) + " of the last " + std::to_string(count) + " values"; },
            [level](size_t) { return level; });
  };
  out.add([] { return "last value"; }, [last = x[origin.end - 1]](size_t) { return last; });
  const Position cycle = origin.seasons.first.length();
  double least = 0;
  Position count = 0;
  for (const Position wanted :
       {Position{5}, std::max<Position>(13, cycle), std::max<Position>(50, 7 * cycle),
        std::max<Position>(400, 40 * cycle)}) {
    count = std::min(wanted, origin.length());
    // Of a long window, values spread by the golden ratio fall evenly on the places of any season.
    std::array<double, 89> sample;
    const Position size = std::min<Position>(count, sample.size());
    for (Position i = 0; i < size; ++i) {
      const Position jitter = (i * 55 % size) * (count / size) / size;
      sample[i] = x[origin.end - 1 - (i * count / size) - jitter];
    }
    const Output values = Output(sample).first(size);
    least = std::ranges::min(values);
    flat("median", count, median(values));
  }
  flat("mean", count, origin.last_mean(x, count));
  flat("least", count, least);
}

}  // namespace lagwise::forecast
