// The likelihood of a level, perhaps with a line and one step, in AR(1) noise.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// Values on each side of a step.
inline constexpr size_t kShortestLevel = 5;
// The mean square of errors that are really zero.
inline constexpr double kRoundingSquare = 1e-22;

// Observed values of a size near one, and when each was observed.
struct Samples {
  Input value;
  Input time;

  size_t size() const { return value.size(); }
  Samples between(size_t begin, size_t end) const {
    return {value.subspan(begin, end - begin), time.subspan(begin, end - begin)};
  }
};

struct Background {
  bool line = false;
  bool step = false;
};

struct StepFit {
  double deviance = kInfinity;  // -2 log-likelihood, but for a constant
  double phi = 0;
  size_t position = 0;  // of the first value after the step
  double size = 0;
};

// The fit with the step at its best place. The search starts from `phi`.
StepFit fit_in_autoregression(Samples samples, Background terms, double phi = 0);

}  // namespace lagwise
