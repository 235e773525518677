// Seasonal profiles plus small ARIMA models of the seasonally adjusted series.
#include <algorithm>
#include <cmath>
#include <memory>

#include "lagwise/forecast/decomposition.hpp"
#include "lagwise/forecast/level_shift.hpp"
#include "lagwise/forecast/members.hpp"

namespace lagwise::forecast {
namespace {

constexpr std::array<const char*, kFamilies + 1> kNames{
    "ARIMA(0,1,1)",           "ARIMA(0,1,1) with drift", "damped-trend ARIMA(1,1,2)",
    "reverting ARIMA(1,1,2)", "ARIMA(1,0,1) with mean",  "average of ARIMA models"};

class Builder {
 public:
  Builder(const Origin& origin, Forecasts& out) : origin_(origin), profiles_(origin), out_(out) {}

  void arima(Adjustment adjustment, std::initializer_list<Family> families) {
    const Decomposition& parts = decompose(adjustment);
    for (const Family family : families) {
      const ForecastFunction function = parts.models().forecast(family);
      out_.add([&] { return kNames[static_cast<size_t>(family)] + adjustment.name(); },
               [&](size_t j) { return parts.forecast(j, function); });
    }
  }

  // The last adjusted value or block mean, carried forward.
  void random_walk(Adjustment adjustment) {
    const Decomposition& parts = decompose(adjustment);
    const double last = parts.last_level();
    out_.add([&] { return "ARIMA(0,1,0)" + adjustment.name(); },
             [&](size_t j) { return parts.restore(j, last); });
  }

  // The level since the last shift, as if it will last; and the one before, as if it will return.
  void shifted(Adjustment adjustment) {
    const Decomposition& parts = decompose(adjustment);
    const LevelShift shift = last_level_shift(parts.adjusted());
    out_.add([&] { return "mean since the last shift" + adjustment.name(); },
             [&](size_t j) { return parts.restore(j, shift.after); });
    out_.add([&] { return "mean before the last shift" + adjustment.name(); },
             [&](size_t j) { return parts.restore(j, shift.before); });
  }

 private:
  // Options that make no difference to this series are dropped, so that equal work is done once.
  const Decomposition& decompose(Adjustment& a) {
    if (a.longest == a.second) a.second = {};
    if (a.longest == a.first) a.first = {};
    if (a.second == a.first) a.second = {};
    if (!a.first.exists() && !a.longest.exists()) a.averaging = {};
    if (origin_.series.kappa == 0) {
      a.transform = Transform::plain;
      a.averaging.proportional = false;
    }
    for (const auto& [known, parts] : done_) {
      if (known == a) return *parts;
    }
    return *done_.emplace_back(a, std::make_unique<Decomposition>(profiles_, a)).second;
  }

  const Origin& origin_;
  Profiles profiles_;
  Forecasts& out_;
  std::vector<std::pair<Adjustment, std::unique_ptr<Decomposition>>> done_;
};

}  // namespace

void adjusted_arima(const Origin& origin, Forecasts& out) {
  using enum Family;
  using enum Transform;
  const auto [first, second, longest] = origin.seasons;
  const Season none;
  const Position cycle = first.exists() ? first.length() : 4;
  const Position part = std::max<Position>(cycle / 8, 2);
  const Averaging slow{.memory = 0.92}, medium{.memory = 0.8}, fast{.memory = 0.55};
  const Averaging smooth{.memory = 0.92, .width = first.period > 30 ? (4 * (cycle / 96)) + 3 : 1};
  const Averaging ratio{.memory = 0.8, .proportional = true};
  const Averaging robust{.median = true, .proportional = true};

  Builder add(origin, out);
  add.arima({}, {all, stationary});
  add.arima({plain, first, none, none, slow}, {level, drift, damped, reverting, stationary});
  add.random_walk({plain, first, none, none, slow});
  add.arima({root, first, none, none, medium}, {level, drift, damped});
  add.arima({log, first, none, none, slow}, {drift, all});
  add.arima({root, first, none, none, fast}, {drift, all});
  add.arima({plain, first, none, none, robust}, {all});
  add.shifted({plain, first, none, none, robust});

  // One-step errors say little about a day ahead in fine data, so these model longer blocks.
  add.arima({plain, first, none, none, smooth, part}, {all});
  add.random_walk({plain, first, none, none, smooth, cycle});
  add.arima({plain, first, none, none, smooth, cycle}, {level, drift, stationary});
  add.random_walk({plain, first, none, none, ratio, cycle});
  add.arima({plain, first, none, none, ratio, cycle}, {all});

  add.arima({plain, first, second, none, slow}, {all, reverting});
  add.random_walk({plain, first, second, none, slow});
  add.arima({plain, first, second, none, robust, part}, {all});
  add.shifted({plain, first, second, none, robust, part});
  add.arima({plain, first, second, none, ratio, cycle}, {all});
  add.arima({root, first, second, none, fast, cycle}, {level});

  const Season inner = second == longest ? none : second;
  add.arima({plain, first, inner, longest, slow}, {all});
  add.arima({plain, first, inner, longest, robust, cycle}, {level, stationary});
}

}  // namespace lagwise::forecast
