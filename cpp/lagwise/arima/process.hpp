// What follows from a model's coefficients alone. w is the differenced series.
#pragma once

#include "lagwise/arima/tracker.hpp"

namespace lagwise {

// Whether every root of 1 - Σ φ z lies outside the unit circle. Overwrites φ.
template <Isa>
bool is_stationary(Output phi);

// The series whose w is `mean` plus the response to these shocks, which zeros follow, from rest.
template <Isa>
void respond(const Parameters& model, Input shocks, double mean, Output y);

// The series whose w is drawn from its stationary distribution around `mean`. It takes q + sQ
// more standard normal shocks than it has values.
template <Isa>
void realise(const Parameters& model, Input shocks, double mean, Output y);

// Of w, for unit innovation variance.
template <Isa>
void autocovariances(const Parameters& model, Output gamma);

// |θ|² / |φ|² at evenly spaced frequencies from 0 to 1/2.
template <Isa>
void process_spectrum(const Parameters& model, Output gain);

}  // namespace lagwise
