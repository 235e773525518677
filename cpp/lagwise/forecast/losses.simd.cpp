#include "lagwise/forecast/losses.hpp"

#include <cmath>

#include "lagwise/simd/lanes.hpp"

namespace lagwise {
namespace {

template <class Loss>
double mean_of(Input actual, Input lower, Input upper, const Loss& loss) {
  Vec sum(0.0), count(0.0);
  for (size_t t = 0; t < actual.size(); t += kLanes) {
    const Vec y = load(actual, t, kMissing), low = load(lower, t, 0), high = load(upper, t, 0);
    const auto unusable = xsimd::isinf(y) || xsimd::isnan(low) || xsimd::isnan(high);
    sum += where_observed(y, xsimd::select(unusable, Vec(kMissing), loss(y, low, high)));
    count += where_observed(y, Vec(1.0));
  }
  return xsimd::reduce_add(sum) / xsimd::reduce_add(count);
}

}  // namespace

template <Isa>
double mean_loss(Measure measure, Input actual, Input lower, Input upper, double level) {
  require(lower.size() == actual.size() && upper.size() == actual.size(), "sizes differ");
  const auto mean = [&](const auto& loss) { return mean_of(actual, lower, upper, loss); };
  const auto absolute = [](Vec y, Vec point, Vec) { return xsimd::abs(y - point); };
  const auto rmse = [&](double unit) {
    return unit * std::sqrt(mean([shrink = 1 / unit](Vec y, Vec point, Vec) {
             const Vec error = (y - point) * shrink;
             return error * error;
           }));
  };
  switch (measure) {
    case Measure::rmse: {
      const double plain = rmse(1);
      if (plain > 1e-140 && plain < kInfinity) return plain;
      const double unit = mean(absolute);  // the squares left the range of a double
      return unit > 1e-300 && unit < kInfinity ? rmse(unit) : unit;
    }
    case Measure::mae:
      return mean(absolute);
    case Measure::smape:
      return 200 * mean([](Vec y, Vec point, Vec) {
               const Vec share = xsimd::abs(y - point) / (xsimd::abs(y) + xsimd::abs(point));
               return xsimd::select(y == point, Vec(0.0),
                                    xsimd::select(xsimd::isinf(point), Vec(1.0), share));
             });
    case Measure::bias:
      return mean([](Vec y, Vec point, Vec) { return point - y; });
    case Measure::pinball:
      return mean([level](Vec y, Vec point, Vec) {
        return xsimd::max(level * (y - point), (level - 1) * (y - point));
      });
    case Measure::coverage:
      return mean([](Vec y, Vec low, Vec high) {
        return xsimd::select(low <= y && y <= high, Vec(1.0), Vec(0.0));
      });
    default:  // Gneiting and Raftery (2007)
      return mean([penalty = 200 / (100 - level)](Vec y, Vec low, Vec high) {
        const Vec outside = xsimd::max(low - y, Vec(0.0)) + xsimd::max(y - high, Vec(0.0));
        return high - low + (penalty * outside);
      });
  }
}

template <Isa>
double naive_scale(Input y, size_t lag) {
  Vec sum(0.0), count(0.0);
  for (size_t t = 0; t + lag < y.size(); t += kLanes) {
    const Vec change = xsimd::abs(load(y, t + lag, kMissing) - load(y, t, kMissing));
    sum += where_observed(change, change);
    count += where_observed(change, Vec(1.0));
  }
  const double total = xsimd::reduce_add(sum);
  return total > 0 ? total / xsimd::reduce_add(count) : kMissing;
}

template double naive_scale<kTarget>(Input, size_t);
template double mean_loss<kTarget>(Measure, Input, Input, Input, double);

}  // namespace lagwise
