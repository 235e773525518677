#include "lagwise/forecast/network.hpp"

#include <array>

#include "lagwise/simd/simd.hpp"

namespace lagwise::forecast {

template <Isa>
void apply_layer(const Layer& layer, Table<const float> x, Table<float> out) {
  using Floats = xsimd::batch<float>;
  constexpr size_t kWidth = Floats::size;
  const Table<const float> weights{layer.weights.data(), layer.inputs + 1, layer.padded};
  for (size_t column = 0; column < layer.padded; column += 2 * kWidth) {
    const auto load = [&](size_t i, size_t half) {
      return Floats::load_unaligned(&weights[i][column + (half * kWidth)]);
    };
    for (size_t row = 0; row < x.rows; row += kRowsTogether) {
      std::array<Floats, kRowsTogether> left, right;
      left.fill(load(layer.inputs, 0));
      right.fill(load(layer.inputs, 1));
      for (size_t i = 0; i < layer.inputs; ++i) {
        const Floats a = load(i, 0), b = load(i, 1);
        for (size_t r = 0; r < kRowsTogether; ++r) {
          const Floats value(x[row + r][i]);
          left[r] = xsimd::fma(value, a, left[r]);
          right[r] = xsimd::fma(value, b, right[r]);
        }
      }
      for (size_t r = 0; r < kRowsTogether; ++r) {
        left[r].store_unaligned(&out[row + r][column]);
        right[r].store_unaligned(&out[row + r][column + kWidth]);
      }
    }
  }
}

template <Isa>
void exponentiate(std::span<float> x) {
  using Floats = xsimd::batch<float>;
  for (size_t i = 0; i < x.size(); i += Floats::size) {
    xsimd::exp(xsimd::max(Floats::load_unaligned(&x[i]), Floats(-60))).store_unaligned(&x[i]);
  }
}

template void apply_layer<kTarget>(const Layer&, Table<const float>, Table<float>);
template void exponentiate<kTarget>(std::span<float>);

}  // namespace lagwise::forecast
