// Small ARIMA models whose parameters are averaged over a grid instead of optimised.
//
// Each point of the grid is a state-space model with a level l and a second state b:
//   y[t] = l[t] + m b[t] + ε,   l[t + 1] = l[t] + c b[t] + η,   b[t + 1] = φ b[t] + ζ.
// With (m, c) = (0, 1), b is a slope; with (1, 0), an autoregressive deviation. The Kalman gains do
// not depend on the data and are tabulated once, so one pass in SIMD lanes gives the likelihood and
// the last state of every model. A forecast is the models' mean, weighted by likelihood.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lagwise/forecast/calendar_seasons.hpp"
#include "lagwise/simd/isa.hpp"

namespace lagwise::forecast {

enum class Family : std::uint8_t {
  level,       // ARIMA(0,1,1)
  drift,       // the same with drift
  damped,      // ARIMA(1,1,2): a slope that fades
  reverting,   // ARIMA(1,1,2): an AR(1) about a level that wanders
  stationary,  // ARIMA(1,0,1) with a mean
  all,
};

inline constexpr size_t kFamilies = 5;
inline constexpr size_t kModels = 64;
// The most values that a fit takes.
inline constexpr Position kLongestFit = 144;
inline constexpr std::array<double, 8> kDecays{0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995};

// The forecast h steps ahead is constant + slope h + Σ fading[j] kDecays[j]^h.
struct ForecastFunction {
  double operator()(Position h) const;

  double constant = 0, slope = 0;
  std::array<double, kDecays.size()> fading{};
};

using PerModel = std::array<float, kModels>;

// What the filter needs of each model.
struct Gains {
  struct Step {
    PerModel level, second, precision;
    // Σ log F up to this step, where F is the innovation's variance over σ².
    PerModel log_variances;
  };
  PerModel m, c, phi;
  std::vector<Step> steps;
};

// Each model after the last value.
struct Filtered {
  PerModel level, second, variance, likelihood;
};

template <Isa>
void filter_grid(const Gains& gains, std::span<const float> y, Filtered& out);

class ArimaGrid {
 public:
  // The first value is observed; others may be missing.
  explicit ArimaGrid(Input y);

  ForecastFunction forecast(Family family) const;
  double probability(Family family) const;
  // The standard deviation of the error at each of these steps ahead.
  std::vector<double> spreads(std::span<const Position> steps) const;

 private:
  Filtered filtered_{};
  size_t size_;
  double origin_, unit_;
};

}  // namespace lagwise::forecast
