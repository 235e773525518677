// Choosing and tidying the optimiser's points.
#pragma once

#include "lagwise/arima/design.hpp"

namespace lagwise {

// A start from the data: Burg's partial autocorrelations for the AR parts, then a first MA
// coefficient from the autocorrelation that they leave.
void burg_start(const Order& order, const Design& design, Output point);

// Reflects MA roots that lie inside the unit circle to the outside, which leaves the likelihood as
// it is. Only polynomials with a root inside `radius` are touched; returns whether there was one.
bool make_invertible(const Order& order, Output point, double radius);

}  // namespace lagwise
