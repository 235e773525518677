// Choosing and tidying the optimiser's points.
#pragma once

#include "lagwise/arima/design.hpp"
#include "lagwise/arima/parametrisation.hpp"

namespace lagwise {

// A start from the data: Burg's partial autocorrelations for the AR parts, or least squares where
// lags are absent or held, and then a first MA coefficient from the autocorrelation that they
// leave.
void burg_start(const Order& order, const Parametrisation& map, const Design& design, Output point);

// The point of a plain autoregression by Burg's method, or by the Yule-Walker equations.
void autoregression(const Design& design, bool yule_walker, Output point);

// Reflects MA roots that lie inside the unit circle to the outside, which leaves the likelihood as
// it is. Only wholly free polynomials with a root inside `radius` are touched; returns whether
// there was one.
bool make_invertible(const Order& order, const Parametrisation& map, Output point, double radius);

}  // namespace lagwise
