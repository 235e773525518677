// Loess: at each time, a constant or a line fitted to the nearest observed values with tricube
// weights (1 - (distance / reach)³)³, where `reach` is the distance to the farthest of them.
#pragma once

#include <vector>

#include "lagwise/simd/isa.hpp"
#include "lagwise/types.hpp"

namespace lagwise {

struct Smoother {
  size_t window = 3;   // odd: the number of values in a neighbourhood
  bool linear = true;  // a line, or else a constant
};

// The observed values of a series. One object serves many series, to spare allocations.
class Observations {
 public:
  // Takes y[first], y[first + stride], … as the values at times 0, 1, …. `weights` is laid out
  // like y, or is empty for equal weights.
  void assign(Input y, Input weights, size_t first = 0, size_t stride = 1);

  // Each list runs on for one vector past `count`, with points too far away to matter.
  std::vector<double> time, value, weight;
  size_t count = 0;
  bool weighted = false;
};

namespace kernel {
template <Isa>
void loess(const Observations& points, Smoother smoother, double start, Output out);
}

// out[i] = the fit at time start + i, where `out` covers every point; NaN if nothing was observed.
// A local line says little far from its points, so a long gap takes the straight line between the
// fits on its two sides, and far past the first and the last point the fit stays level.
void loess(const Observations& points, Smoother smoother, double start, Output out);

// Fills x between two positions with the straight line through them.
void bridge(Output x, size_t from, size_t to);

}  // namespace lagwise
