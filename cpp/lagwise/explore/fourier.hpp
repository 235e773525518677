// The discrete Fourier transform X[k] = Σ x[t] exp(-2πi kt/n) of real series, for k = 0 … n/2.
#pragma once

#include "lagwise/simd/isa.hpp"
#include "lagwise/simd/sums.hpp"
#include "lagwise/types.hpp"

namespace lagwise {

// Where a transform goes: its two parts, or else gain |X|².
struct Coefficients {
  Output real;
  Output imaginary;
  Output power;
  double gain = 1;
};

// Transforms x - level. Any length takes O(n log n).
void fourier_transform(Input x, double level, const Coefficients& out);

// sums[k] += |X[k]|² for each row times the `window`. The rows are transformed side by side.
void add_powers(Table<const double> series, Input window, Output sums);

// The least length from n up that transforms quickly.
size_t fast_length(size_t n);

// As `lagged_products`, in time independent of the number of lags.
void lagged_products_by_fft(Input a, Scale scale_a, Input b, Scale scale_b, Output out);

namespace kernel {
// The transform of a series whose length is a multiple of `rows`.
template <Isa>
void four_step_transform(Input x, double level, size_t rows, const Coefficients& out);
template <Isa>
void add_powers(Table<const double> series, Input window, Output sums);
}  // namespace kernel

}  // namespace lagwise
