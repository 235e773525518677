// The Box-Cox power that steadies the variance (Guerrero 1993).
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// The λ in [-1, 2] for which sd / mean^(1 - λ) varies least between whole seasons, counted back
// from the end; without a season, between pairs. NaN unless every value is positive, and 1 if the
// seasons are too few or too much alike to tell.
double guerrero_lambda(Input y, size_t period);

}  // namespace lagwise
