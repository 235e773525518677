// The chance and the size of a sale, each smoothed (Teunter, Syntetos and Babai 2011).
#include <algorithm>

#include "lagwise/forecast/members.hpp"

namespace lagwise::forecast {

void sparse_demand(const Origin& origin, Forecasts& out) {
  constexpr double kMemory = 0.9;
  const Scaled& x = origin.series.plain();
  const Input values = x.window(origin.end - std::min<Position>(origin.length(), 100), origin.end);
  const double none = std::ranges::min(values);
  double periods = 0, sales = 0, sizes = 0, size_weights = 0;
  for (const double value : values) {
    const bool sold = value > none;
    periods = (kMemory * periods) + 1;
    sales = (kMemory * sales) + (sold ? 1 : 0);
    sizes = sold ? (kMemory * sizes) + value - none : sizes;
    size_weights = sold ? (kMemory * size_weights) + 1 : size_weights;
  }
  const double demand = none + (sales > 0 ? sales / periods * sizes / size_weights : 0);
  out.add([] { return "chance × size of a sale"; }, [demand](size_t) { return demand; });
}

}  // namespace lagwise::forecast
