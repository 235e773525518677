// Effects that begin at some position and then fade by δ a step: a spike (δ = 0), a level shift
// (δ = 1) or a temporary change (δ = 0.7). They are chosen stepwise by generalised least squares.
#pragma once

#include "lagwise/arima/tracker.hpp"

namespace lagwise {

// Each is laid out like the series. `kind` is 1 to 3 as listed above, and 0 where nothing begins.
struct Findings {
  Output kind, size, score, cleaned;
};

// What counts as an anomaly.
struct Standard {
  Input thresholds;    // the least score of each kind
  double least_sigma;  // the innovations' standard deviation is taken to be at least this
  Input noise;         // at each position, relative to that; it divides the score
  Input leniency;      // at each position, the share of its threshold that a level shift needs
};

void find_anomalies(const Parameters& model, Input y, const Standard& standard,
                    const Findings& out);

}  // namespace lagwise
