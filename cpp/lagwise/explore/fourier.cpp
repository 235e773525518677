#include "lagwise/explore/fourier.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/explore/pocketfft.hpp"

namespace lagwise {
namespace {

// With fewer rows than this, most vector lanes would be idle.
constexpr size_t kFewestRows = 12;
// A length with a prime factor this large is best padded to one that factors well.
constexpr size_t kAwkwardFactor = 128;

// The largest divisor of n up to its square root.
size_t squarest_divisor(size_t n) {
  auto divisor = static_cast<size_t>(std::sqrt(static_cast<double>(n)));
  while (n % divisor != 0) --divisor;
  return divisor;
}

// Plain arithmetic, without the standard type's slow care for infinities.
using Complex = pocketfft::detail::cmplx<double>;

void write(const Coefficients& out, size_t k, Complex value) {
  if (out.power.empty()) {
    out.real[k] = value.r;
    out.imaginary[k] = value.i;
  } else {
    out.power[k] = out.gain * ((value.r * value.r) + (value.i * value.i));
  }
}

void scalar_transform(Input x, double level, const Coefficients& out) {
  // The plan leaves Re X[0], Re X[1], Im X[1], ...; the first and the last Im X are zero.
  std::vector<double> packed(x.size() + 2);
  std::ranges::transform(x, packed.begin() + 1, [&](double value) { return value - level; });
  plan_for<pocketfft::detail::pocketfft_r<double>>(x.size())->exec(&packed[1], 1.0, true);
  std::swap(packed[0], packed[1]);
  for (size_t k = 0; k <= x.size() / 2; ++k) write(out, k, {packed[2 * k], packed[(2 * k) + 1]});
}

class Transform {
 public:
  Transform() = default;
  explicit Transform(Input x) : real_((x.size() / 2) + 1), imaginary_(real_.size()) {
    fourier_transform(x, 0, {real_, imaginary_, {}});
  }

  Complex operator[](size_t k) const { return {real_[k], imaginary_[k]}; }

 private:
  std::vector<double> real_, imaginary_;
};

// Overwrites x with the real series whose transform is coefficient(k). The Hartley transform,
// Re - Im of Fourier's, is real and its own inverse, so a forward transform serves.
template <class Coefficient>
void invert(const Coefficient& coefficient, Output x) {
  const size_t n = x.size();
  const auto hartley = [&](const auto& at, double scale) {
    for (size_t k = 0; k <= n / 2; ++k) {
      const Complex value = at(k);
      x[k] = (value.r - value.i) * scale;
      if (k > 0) x[n - k] = (value.r + value.i) * scale;
    }
  };
  hartley(coefficient, 1);
  hartley([back = Transform(x)](size_t k) { return back[k]; }, 1 / static_cast<double>(n));
}

// Bluestein: with c[t] = exp(-πi t²/n), X[k] = c[k] Σ x[t] c[t] conj(c[k - t]). That is a
// convolution, which any longer length can carry out.
class Chirp {
 public:
  explicit Chirp(size_t n) : chirp_(n), padded_(fast_length(n + (n / 2))) {
    const pocketfft::detail::sincos_2pibyn<double> roots(2 * n);
    std::vector<double> real(padded_), imaginary(padded_);
    for (size_t t = 0; t < n; ++t) {
      const Complex root = roots[t * t % (2 * n)];
      chirp_[t] = {root.r, -root.i};
      for (const size_t at : {(padded_ - t) % padded_, t <= n / 2 ? t : padded_ - t}) {
        real[at] = root.r;
        imaginary[at] = root.i;
      }
    }
    real_ = Transform(real);
    imaginary_ = Transform(imaginary);
  }

  size_t length() const { return chirp_.size(); }

  void run(Input x, double level, const Coefficients& out) const {
    std::vector<double> real(padded_), imaginary(padded_);
    for (size_t t = 0; t < x.size(); ++t) {
      real[t] = (x[t] - level) * chirp_[t].r;
      imaginary[t] = (x[t] - level) * chirp_[t].i;
    }
    const Transform a(real), b(imaginary);
    invert([&](size_t k) { return (a[k] * real_[k]) - (b[k] * imaginary_[k]); }, real);
    invert([&](size_t k) { return (a[k] * imaginary_[k]) + (b[k] * real_[k]); }, imaginary);
    for (size_t k = 0; k <= x.size() / 2; ++k)
      write(out, k, chirp_[k] * Complex(real[k], imaginary[k]));
  }

 private:
  std::vector<Complex> chirp_;
  size_t padded_;
  Transform real_, imaginary_;  // of the two parts of conj(c)
};

}  // namespace

void fourier_transform(Input x, double level, const Coefficients& out) {
  require(!x.empty(), "nothing to transform");
  if (const size_t rows = squarest_divisor(x.size()); rows >= kFewestRows) {
    dispatch([&]<Isa isa> { kernel::four_step_transform<isa>(x, level, rows, out); },
             fourier_isa());
  } else if (pocketfft::detail::util::largest_prime_factor(x.size()) >= kAwkwardFactor) {
    plan_for<Chirp>(x.size())->run(x, level, out);
  } else {
    scalar_transform(x, level, out);
  }
}

void add_powers(Table<const double> series, Input window, Output sums) {
  dispatch([&]<Isa isa> { kernel::add_powers<isa>(series, window, sums); }, fourier_isa());
}

size_t fast_length(size_t n) { return pocketfft::detail::util::good_size_real(n); }

// The products have the transform A conj(B).
void lagged_products_by_fft(Input a, Scale scale_a, Input b, Scale scale_b, Output out) {
  std::vector<double> padded(fast_length(a.size() + out.size()));
  standardise(a, scale_a, padded);
  const Transform left(padded);
  const bool same = a.data() == b.data() && scale_a == scale_b;
  if (!same) standardise(b, scale_b, padded);
  const Transform other = same ? Transform() : Transform(padded);
  const Transform& right = same ? left : other;
  invert([&](size_t k) { return left[k].special_mul<true>(right[k]); }, padded);
  std::ranges::copy(Input(padded).first(out.size()), out.begin());
}

}  // namespace lagwise
