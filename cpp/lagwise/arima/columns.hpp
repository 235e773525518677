// Gram-Schmidt on plain columns.
#pragma once

#include <numeric>
#include <vector>

#include "lagwise/types.hpp"

namespace lagwise {

inline double inner(Input a, Input b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

// Takes an orthonormal basis out of x, twice for accuracy. Returns the weights taken.
inline std::vector<double> project_out(std::span<const std::vector<double>> basis, Output x) {
  std::vector<double> weights(basis.size());
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t j = 0; j < basis.size(); ++j) {
      const double weight = inner(basis[j], x);
      weights[j] += weight;
      for (size_t t = 0; t < x.size(); ++t) x[t] -= weight * basis[j][t];
    }
  }
  return weights;
}

}  // namespace lagwise
