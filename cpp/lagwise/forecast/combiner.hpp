// The learned combiner: from the members' forecasts and past errors to weights and quantiles.
//
// training/network.py computes the same in PyTorch, and fits the parameters.
#pragma once

#include <vector>

#include "lagwise/forecast/features.hpp"
#include "lagwise/forecast/network.hpp"

namespace lagwise::forecast {

// One row a step. The normal scores of steps i < j have the correlation
// loading[i] loading[j] exp(time[i] - time[j]).
struct Combination {
  Table<double> quantiles;
  Output loading, time;
  // A column for each member; may have no rows.
  Table<double> weights;
};

class Combiner {
 public:
  // In the order of `layers` in training/network.py.
  explicit Combiner(std::vector<Layer> layers);

  // Quantiles are on the series' plain scale.
  void combine(Features& features, Steps steps, const Combination& out) const;

 private:
  std::vector<Layer> layers_;
};

}  // namespace lagwise::forecast
