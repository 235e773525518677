#include "lagwise/arima/process.hpp"

#include <numbers>

#include "lagwise/arima/level_filter.hpp"
#include "lagwise/simd/lanes.hpp"

namespace lagwise {
namespace {

// Sums mean + scale · w from zero, for the last values of w.
template <class T>
void sum_up(const Order& order, const std::vector<T>& w, double mean, double scale, Output y) {
  std::ranges::transform(std::span(w).last(y.size()), y.begin(),
                         [&](const T& value) { return mean + (scale * rounded(value)); });
  if (order.lost() > 0) integrate(differencing_terms(order), y.data(), y.size());
}

// |1 + sign Σ c z|² at z = exp(i angle), by Horner's rule.
Vec squared_gain(Input coefficients, double sign, Vec angle) {
  if (coefficients.empty()) return 1.0;
  const auto [sine, cosine] = xsimd::sincos(angle);
  Vec real(0.0), imaginary(0.0);
  for (size_t i = coefficients.size(); i-- > 0;) {
    const Vec sum = real + (sign * coefficients[i]);
    real = (sum * cosine) - (imaginary * sine);
    imaginary = (sum * sine) + (imaginary * cosine);
  }
  return ((1.0 + real) * (1.0 + real)) + (imaginary * imaginary);
}

}  // namespace

template <Isa>
bool is_stationary(Output phi) {
  return step_down(phi.data(), phi.size()) > 0;
}

template <Isa>
void respond(const Parameters& model, Input shocks, double mean, Output y) {
  [[maybe_unused]] const FlushDenormals flush;
  const Arma<double> arma = process_of<double>(model);
  sum_up(model.order, arma.response(arma.ar, shocks, y.size()), mean, 1.0, y);
}

template <Isa>
void realise(const Parameters& model, Input shocks, double mean, Output y) {
  std::vector<double> started(shocks.begin(), shocks.end());
  with_enough_precision(model, 1, [&](const auto& arma) {
    arma.start_stationary(started);
    sum_up(model.order, arma.response(arma.ar, started, started.size()), mean, model.sigma, y);
  });
}

template <Isa>
void autocovariances(const Parameters& model, Output gamma) {
  with_enough_precision(model, 1, [&]<class T>(Arma<T> arma) {
    std::vector<T> values(gamma.size());
    arma.autocovariances(values.data(), gamma.size() - 1);
    std::ranges::transform(values, gamma.begin(), [](const T& value) { return rounded(value); });
  });
}

template <Isa>
void process_spectrum(const Parameters& model, Output gain) {
  const Order& o = model.order;
  const Input c(model.coefficients);
  const double step = std::numbers::pi / static_cast<double>(gain.size() - 1);
  for (size_t j = 0; j < gain.size(); j += kLanes) {
    const Vec plain = (lane_numbers() + static_cast<double>(j)) * step;
    const Vec seasonal = plain * static_cast<double>(o.s);
    const Vec ar = squared_gain(c.first(o.p), -1, plain) *
                   squared_gain(c.subspan(o.p + o.q, o.P), -1, seasonal);
    const Vec ma = squared_gain(c.subspan(o.p, o.q), 1, plain) *
                   squared_gain(c.subspan(o.p + o.q + o.P, o.Q), 1, seasonal);
    store(ma / ar, gain, j);
  }
}

template bool is_stationary<kTarget>(Output);
template void respond<kTarget>(const Parameters&, Input, double, Output);
template void realise<kTarget>(const Parameters&, Input, double, Output);
template void autocovariances<kTarget>(const Parameters&, Output);
template void process_spectrum<kTarget>(const Parameters&, Output);

}  // namespace lagwise
