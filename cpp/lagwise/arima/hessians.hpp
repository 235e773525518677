// The linear algebra of a quasi-Newton step, for the optimiser in Python. H is a k × k inverse
// Hessian, g a gradient and s a step. Coordinates that pad a point with zeros change no digit.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// A ← (A + share · diag(A) + I)⁻¹, for a positive semi-definite A.
void invert_damped(Table<double> A, double share);

struct Step {
  double length;
  double promise;  // gᵀ H g: twice what the whole step would gain
};

// s = -H g, cut to the radius.
Step newton_step(Table<const double> H, Input g, double radius, Output s);

// The BFGS update for a step that `newton_step` gave, and that led to the gradient `next`.
// Powell's damping keeps H positive definite. `work` holds 2k values.
void bfgs_update(Table<double> H, Input s, Input g, Input next, double promise, Output work);

}  // namespace lagwise
