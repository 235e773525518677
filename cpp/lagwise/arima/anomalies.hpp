// Effects that begin at some position and then fade by δ a step: a spike (δ = 0), a level shift
// (δ = 1) or a temporary change (δ = 0.7). They are chosen stepwise by generalised least squares.
#pragma once

#include "lagwise/arima/tracker.hpp"

namespace lagwise {

// Each is laid out like the series. `kind` is 1 to 3 as listed above, and 0 where nothing begins.
struct Findings {
  Output kind, size, score, cleaned;
};

// `thresholds` has the least score that counts for each kind. Scores take the innovations' standard
// deviation to be at least `least_sigma`.
void find_anomalies(const Parameters& model, Input y, Input thresholds, double least_sigma,
                    const Findings& out);

}  // namespace lagwise
