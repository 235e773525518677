// Telling steps from a level that drifts at random, which an autoregression takes for a staircase.
//
//   y[t] = level[t] + slope t + u[t],   level[t] = level[t - 1] + η[t],   u[t] = φ u[t - 1] + ε[t]
//
// At a step the level starts afresh. Drift and steps explain the same thing, so they are chosen
// together, over the whole series.
#pragma once

#include <vector>

#include "lagwise/explore/step_fit.hpp"
#include "lagwise/simd/isa.hpp"

namespace lagwise {

struct ChosenSteps {
  double deviance = kInfinity;  // with the prices paid
  std::vector<size_t> positions;
};

// The deviance that a term must gain.
struct Prices {
  double step = 0;
  double slope = 0;
};

namespace kernel {
template <Isa>
ChosenSteps choose_steps(Samples samples, std::span<const size_t> candidates, double phi,
                         Prices prices);
}

// Those of the `candidates`, which rise, that are worth their price at the best var(η) / var(ε).
inline ChosenSteps choose_steps(Samples samples, std::span<const size_t> candidates, double phi,
                                Prices prices) {
  return dispatch(
      [&]<Isa isa> { return kernel::choose_steps<isa>(samples, candidates, phi, prices); });
}

}  // namespace lagwise
