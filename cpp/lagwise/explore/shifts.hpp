// Lasting shifts in the level of a series whose noise is autocorrelated.
#pragma once

#include <vector>

#include "lagwise/types.hpp"

namespace lagwise {

struct Shift {
  size_t position = 0;  // of the first value at the new level
  double size = 0;
  double score = 0;  // twice the log-likelihood that the step gains
};

// Where other evidence says that something changed.
struct Suspected {
  std::vector<size_t> positions;
  bool anywhere = false;
};

// The shifts in time order, by binary segmentation under the model level + step + AR(1) noise.
// With `trend`, a line and a level that wanders are allowed for too. `x` holds the observed values
// only, and `time` when each was observed. A `suspected` shift needs a lower score, and need not
// beat the wandering level.
std::vector<Shift> find_shifts(Input x, Input time, bool trend, const Suspected& suspected);

}  // namespace lagwise
