#include "lagwise/fourier.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/pocketfft.hpp"

namespace lagwise {
namespace {

// With fewer rows than this, most vector lanes would be idle.
constexpr size_t kFewestRows = 12;

// The largest divisor of n up to its square root.
size_t squarest_divisor(size_t n) {
  auto divisor = static_cast<size_t>(std::sqrt(static_cast<double>(n)));
  while (n % divisor != 0) --divisor;
  return divisor;
}

void scalar_transform(Input x, double level, const Coefficients& out) {
  // The plan leaves Re X[0], Re X[1], Im X[1], ...; the first and the last Im X are zero.
  std::vector<double> packed(x.size() + 2);
  std::ranges::transform(x, packed.begin() + 1, [&](double value) { return value - level; });
  plan_for<pocketfft::detail::pocketfft_r<double>>(x.size()).exec(&packed[1], 1.0, true);
  std::swap(packed[0], packed[1]);
  for (size_t k = 0; k <= x.size() / 2; ++k) {
    const double real = packed[2 * k];
    const double imaginary = packed[(2 * k) + 1];
    if (out.power.empty()) {
      out.real[k] = real;
      out.imaginary[k] = imaginary;
    } else {
      out.power[k] = out.gain * ((real * real) + (imaginary * imaginary));
    }
  }
}

struct Parts {
  std::vector<double> real;
  std::vector<double> imaginary;

  explicit Parts(Input x) : real((x.size() / 2) + 1), imaginary(real.size()) {
    fourier_transform(x, 0, {real, imaginary, {}});
  }
};

}  // namespace

void fourier_transform(Input x, double level, const Coefficients& out) {
  require(!x.empty(), "nothing to transform");
  const size_t rows = squarest_divisor(x.size());
  if (rows < kFewestRows) {
    scalar_transform(x, level, out);
  } else {
    dispatch([&]<Isa isa> { kernel::four_step_transform<isa>(x, level, rows, out); });
  }
}

size_t fast_length(size_t n) { return pocketfft::detail::util::good_size_real(n); }

// The products have the transform P = A conj(B). The Hartley transform, Re - Im of Fourier's, is
// real and its own inverse, so a second forward transform brings them back.
void lagged_products_by_fft(Input a, Scale scale_a, Input b, Scale scale_b, Output out) {
  const size_t n = fast_length(a.size() + out.size());
  std::vector<double> padded(n);
  standardise(a, scale_a, padded);
  const Parts left(padded);
  standardise(b, scale_b, padded);
  const Parts right(padded);
  for (size_t k = 0; k <= n / 2; ++k) {
    const double real = (left.real[k] * right.real[k]) + (left.imaginary[k] * right.imaginary[k]);
    const double imaginary =
        (left.imaginary[k] * right.real[k]) - (left.real[k] * right.imaginary[k]);
    padded[k] = real - imaginary;
    if (k > 0) padded[n - k] = real + imaginary;
  }
  const Parts back(padded);
  for (size_t k = 0; k < out.size(); ++k) {
    out[k] = (back.real[k] - back.imaginary[k]) / static_cast<double>(n);
  }
}

}  // namespace lagwise
