// The dense layers of the combiner.
#pragma once

#include <vector>

#include "lagwise/simd/isa.hpp"
#include "lagwise/types.hpp"

namespace lagwise::forecast {

// Rows are worked on this many at a time, and outputs are padded to a multiple of the second.
inline constexpr size_t kRowsTogether = 6, kOutputMultiple = 32;

struct Layer {
  // From a matrix with a row for each input, and the biases in one more.
  explicit Layer(Table<const float> parameters);

  size_t inputs, outputs, padded;
  std::vector<float> weights;
};

// out = x W + b, for a multiple of kRowsTogether rows. Each sum runs in the order of the inputs, so
// a row's result does not depend on the others.
template <Isa>
void apply_layer(const Layer& layer, Table<const float> x, Table<float> out);

// x = exp(x), for a multiple of kOutputMultiple values.
template <Isa>
void exponentiate(std::span<float> x);

}  // namespace lagwise::forecast
