// Gram-Schmidt on plain columns.
#pragma once

#include <vector>

#include "lagwise/simd/sums.hpp"

namespace lagwise {

// Takes an orthonormal basis out of x, twice for accuracy. Returns the weights taken.
inline std::vector<double> project_out(std::span<const std::vector<double>> basis, Output x) {
  std::vector<double> weights(basis.size());
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t j = 0; j < basis.size(); ++j) {
      const double weight = dot(basis[j], x);
      weights[j] += weight;
      for (size_t t = 0; t < x.size(); ++t) x[t] -= weight * basis[j][t];
    }
  }
  return weights;
}

}  // namespace lagwise
