#include "lagwise/forecast/arima_grid.hpp"

#include <cmath>

#include "lagwise/simd/simd.hpp"

namespace lagwise::forecast {

template <Isa>
void filter_grid(const Gains& gains, std::span<const float> y, Filtered& out) {
  using Floats = xsimd::batch<float>;
  constexpr size_t kWidth = Floats::size, kTogether = 4;  // enough to hide each step's latency
  // Likelihoods are flattened by this power, because they trust small samples too much.
  constexpr float kTempering = 0.6F;
  const auto load = [](const PerModel& row, size_t i) { return Floats::load_unaligned(&row[i]); };
  float count = 0;
  for (const float value : y.subspan(1)) count += std::isnan(value) ? 0 : 1;
  const float share = count / static_cast<float>(std::max<size_t>(y.size() - 1, 1));
  Floats best(-1e30F);
  for (size_t first = 0; first < kModels; first += kTogether * kWidth) {
    std::array<Floats, kTogether> level, second, squares;
    level.fill(Floats(y[0]));
    second.fill(Floats(0));
    squares.fill(Floats(1e-12F));
    for (size_t t = 1; t < y.size(); ++t) {
      const Gains::Step& step = gains.steps[t];
      const bool missing = std::isnan(y[t]);
      for (size_t k = 0, i = first; k < kTogether; ++k, i += kWidth) {
        level[k] += load(gains.c, i) * second[k];
        second[k] *= load(gains.phi, i);
        if (missing) continue;
        const Floats error = y[t] - level[k] - (load(gains.m, i) * second[k]);
        level[k] += load(step.level, i) * error;
        second[k] += load(step.second, i) * error;
        squares[k] += load(step.precision, i) * error * error;
      }
    }
    for (size_t k = 0, i = first; k < kTogether; ++k, i += kWidth) {
      const Floats variance = squares[k] / std::max(count, 1.0F);
      const Floats deviance = (count * xsimd::log(variance)) +
                              (share * load(gains.steps[y.size() - 1].log_variances, i));
      const Floats loglik = -0.5F * kTempering * deviance;
      best = xsimd::max(best, loglik);
      level[k].store_unaligned(&out.level[i]);
      second[k].store_unaligned(&out.second[i]);
      variance.store_unaligned(&out.variance[i]);
      loglik.store_unaligned(&out.likelihood[i]);
    }
  }
  const float top = xsimd::reduce_max(best);
  for (size_t i = 0; i < kModels; i += kWidth) {
    // Far behind, the ratio falls as a power, so that a poor family still has a best model.
    const Floats behind = top - load(out.likelihood, i);
    const Floats beyond = xsimd::max(behind - 20.0F, Floats(0));
    xsimd::exp(beyond - behind - xsimd::min(10.0F * xsimd::log1p(beyond / 10.0F), Floats(60)))
        .store_unaligned(&out.likelihood[i]);
  }
}

template void filter_grid<kTarget>(const Gains&, std::span<const float>, Filtered&);

}  // namespace lagwise::forecast
