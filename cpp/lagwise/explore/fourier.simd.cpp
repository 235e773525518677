// Bailey's four-step transform. With the series laid out as a rows × columns matrix and
// w = exp(-2πi/n),
//
//   X[k + rows m] = Σ_c w^(rows m c) · w^(k c) · Σ_r w^(columns k r) x[r, c],
//
// so one long transform is many short ones, and these run side by side in the vector lanes.
#include "lagwise/explore/fourier.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "lagwise/explore/pocketfft.hpp"
#include "lagwise/simd/lanes.hpp"

namespace lagwise::kernel {
namespace {

using Complex = pocketfft::detail::cmplx<Vec>;
using Buffer = pocketfft::detail::arr<Complex>;

class FourStep {
 public:
  FourStep(size_t n, size_t rows)
      : rows_(rows), columns_(n / rows), down_(rows_), across_(columns_), roots_(n) {
    for (size_t k = 0; k < kept(); ++k) {
      std::array<double, kLanes> real{}, imaginary{};
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const auto root = roots_[k * lane % n];
        real[lane] = root.r / 2;
        imaginary[lane] = -root.i / 2;
      }
      twiddles_.emplace_back(load(real, 0, 0), load(imaginary, 0, 0));
    }
  }

  size_t length() const { return rows_ * columns_; }

  void run(Input x, double level, const Coefficients& out) const {
    Buffer pair(rows_);
    Buffer turned(groups() * columns_);
    for (size_t c = 0; c < columns_; c += 2 * kLanes) {
      // Two real transforms for the price of one: the second rides in the imaginary part.
      for (size_t r = 0; r < rows_; ++r) {
        const size_t t = (r * columns_) + c;
        pair[r] = {load(x, t, level) - level, load(x, t + kLanes, level) - level};
      }
      down_.exec(pair.data(), 1.0, true);
      turn<false>(pair, c, turned);
      if (c + kLanes < columns_) turn<true>(pair, c + kLanes, turned);
    }
    for (size_t group = 0; group < groups(); ++group) {
      Complex* const values = &turned[group * columns_];
      across_.exec(values, 1.0, true);
      for (size_t m = 0; m < columns_; ++m) write(values[m], group * kLanes, m, out);
    }
  }

 private:
  // The transform of a real column is symmetric, so only half of it is kept.
  size_t kept() const { return (rows_ / 2) + 1; }
  size_t groups() const { return (kept() + kLanes - 1) / kLanes; }

  // Takes one of the pair's transforms, multiplies by w^(k c), and moves k into the lanes.
  template <bool second>
  void turn(const Buffer& pair, size_t c, Buffer& turned) const {
    for (size_t group = 0; group < groups(); ++group) {
      std::array<Vec, kLanes> real, imaginary;
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const size_t k = std::min((group * kLanes) + lane, kept() - 1);
        const Complex& z = pair[k];
        const Complex& mirror = pair[k == 0 ? 0 : rows_ - k];
        const Complex twice = second ? Complex(z.i + mirror.i, mirror.r - z.r)
                                     : Complex(z.r + mirror.r, z.i - mirror.i);
        const Complex value = (twice * twiddles_[k]).template special_mul<true>(roots_[k * c]);
        real[lane] = value.r;
        imaginary[lane] = value.i;
      }
      xsimd::transpose(real.data(), real.data() + kLanes);
      xsimd::transpose(imaginary.data(), imaginary.data() + kLanes);
      for (size_t lane = 0; lane < std::min(kLanes, columns_ - c); ++lane) {
        turned[(group * columns_) + c + lane] = {real[lane], imaginary[lane]};
      }
    }
  }

  void write(const Complex& value, size_t k, size_t m, const Coefficients& out) const {
    const size_t first = k + (rows_ * m);
    const size_t count = std::min(kLanes, kept() - k);
    if (out.power.empty()) {
      scatter(value.r, 1, first, count, out.real);
      scatter(value.i, -1, first, count, out.imaginary);
    } else {
      scatter(((value.r * value.r) + (value.i * value.i)) * out.gain, 1, first, count, out.power);
    }
  }

  // Frequencies past n/2 stand for their mirror images: X[n - k] = conj(X[k]).
  void scatter(Vec values, double mirror_sign, size_t first, size_t count, Output out) const {
    const size_t n = length();
    if (count == kLanes && first + kLanes <= n / 2) {
      values.store_unaligned(&out[first]);
      return;
    }
    std::array<double, kLanes> lanes{};
    values.store_unaligned(lanes.data());
    if (count == kLanes && first > n / 2) {
      double* const last = &out[n - first];
      for (size_t lane = 0; lane < kLanes; ++lane) *(last - lane) = mirror_sign * lanes[lane];
      return;
    }
    for (size_t lane = 0; lane < count; ++lane) {
      const size_t k = first + lane;
      out[std::min(k, n - k)] = k <= n / 2 ? lanes[lane] : mirror_sign * lanes[lane];
    }
  }

  size_t rows_;
  size_t columns_;
  pocketfft::detail::pocketfft_c<double> down_;
  pocketfft::detail::pocketfft_c<double> across_;
  pocketfft::detail::sincos_2pibyn<double> roots_;  // conj(w^j)
  std::vector<Complex> twiddles_;                   // w^(k lane) / 2
};

}  // namespace

template <Isa>
void four_step_transform(Input x, double level, size_t rows, const Coefficients& out) {
  plan_for<FourStep>(x.size(), rows)->run(x, level, out);
}

// One series in each lane. The plan leaves Re X[0], Re X[1], Im X[1], ...
template <Isa>
void add_powers(Table<const double> series, Input window, Output sums) {
  const size_t n = series.columns;
  const auto plan = plan_for<pocketfft::detail::pocketfft_r<double>>(n);
  std::vector<Vec> values(n + kLanes), squares(n + 2, Vec(0.0));
  for (size_t first = 0; first < series.rows; first += kLanes) {
    for (size_t t = 0; t < n; t += kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        values[t + lane] = first + lane < series.rows ? load(series[first + lane], t, 0) : Vec(0.0);
      }
      xsimd::transpose(&values[t], &values[t] + kLanes);
    }
    for (size_t t = 0; t < window.size(); ++t) values[t] *= window[t];
    plan->exec(values.data(), 1.0, true);
    for (size_t i = 0; i < n; ++i) squares[i + 1] += values[i] * values[i];
  }
  for (size_t k = 0; k < sums.size(); ++k) {
    sums[k] += xsimd::reduce_add(squares[2 * k] + squares[(2 * k) + 1]);
  }
}

template void add_powers<kTarget>(Table<const double>, Input, Output);
template void four_step_transform<kTarget>(Input, double, size_t, const Coefficients&);

}  // namespace lagwise::kernel
