// Likelihoods of a level, perhaps with a line and one step, in autocorrelated noise.
#pragma once

#include <vector>

#include "lagwise/types.hpp"

namespace lagwise {

// Values on each side of a step.
inline constexpr size_t kShortestLevel = 5;

// Observed values of a size near one, and when each was observed.
struct Samples {
  Input value;
  Input time;

  Samples between(size_t begin, size_t end) const {
    return {value.subspan(begin, end - begin), time.subspan(begin, end - begin)};
  }
};

struct Terms {
  bool line = false;
  bool step = false;
};

struct StepFit {
  double deviance = kInfinity;  // -2 log-likelihood, but for a constant
  double phi = 0;
  size_t position = 0;  // of the first value after the step
  double size = 0;
  std::vector<double> errors;
};

// The fit in AR(1) noise, with the step at its best place. The search starts from `phi`.
StepFit fit_in_autoregression(Samples samples, Terms terms, double phi = 0);

// The deviance in noise whose level wanders, ARIMA(0,1,1), with any step at `position`.
double deviance_in_wandering_noise(Samples samples, Terms terms, size_t position);

}  // namespace lagwise
