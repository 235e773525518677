// The operator (1 - B)^d (1 - B^period)^D and its inverse.
#pragma once

#include <vector>

#include "lagwise/types.hpp"

namespace lagwise {

struct Differencing {
  size_t d = 0;
  size_t seasonal_d = 0;
  size_t period = 1;

  // The number of values that the operator uses up.
  size_t span() const { return d + (seasonal_d * period); }
  // The lag of each of its factors, in the order applied.
  std::vector<size_t> lags() const;
};

// The n - span differences; none of a series that is too short.
std::vector<double> difference(Input y, Differencing differencing);

// The same, left at the start of `out`, which is as long as y.
void difference(Input y, Differencing differencing, Output out);

// The series that starts with the `span` values of `head` and has the differences `w`.
void integrate(Input w, Input head, Differencing differencing, Output y);

}  // namespace lagwise
