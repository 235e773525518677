// Spectral densities from the Fourier transform.
#pragma once

#include "lagwise/simd/sums.hpp"
#include "lagwise/types.hpp"

namespace lagwise {

struct Segments {
  size_t length = 0;
  size_t step = 1;  // from the start of one to the start of the next
  Input window;     // empty for equal weights
  Trend trend = Trend::constant;
};

// Welch's one-sided density at k/length cycles a step, k = 0 … length/2:
//
//   2 Σ_segments |Σ w[t] x[t] exp(-2πi kt/length)|² / (rate Σ_segments Σ_observed w[t]²)
//
// One segment gives the periodogram. Returns the noise bandwidth rate Σw²/(Σw)², which turns a
// density into the power of a sinusoid.
double spectral_density(Input y, const Segments& segments, double rate, Output density);

}  // namespace lagwise
