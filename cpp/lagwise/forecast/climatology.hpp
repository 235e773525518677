// The distribution of past values at and near one place in a season.
#pragma once

#include <optional>
#include <vector>

#include "lagwise/forecast/origin.hpp"
#include "lagwise/forecast/quantile_levels.hpp"

namespace lagwise::forecast {

class Climatology {
 public:
  // Takes so many last cycles, and in each so many values `spacing` steps apart.
  Climatology(const Origin& origin, Season season, Position cycles, Position neighbours,
              Position spacing);

  const Quantiles& at(Position h);

 private:
  const Origin& origin_;
  Season season_;
  Position cycles_, neighbours_, spacing_;
  // In a long season, this many steps share a sample.
  Position grain_;
  std::vector<std::optional<Quantiles>> known_;  // by place
};

}  // namespace lagwise::forecast
