// What the combiner sees of each step ahead.
//
// Values are measured from a first guess, the `centre`, in units of that guess's likely error.
#pragma once

#include <array>
#include <vector>

#include "lagwise/forecast/climatology.hpp"
#include "lagwise/forecast/decomposition.hpp"
#include "lagwise/forecast/past_errors.hpp"

namespace lagwise::forecast {

inline constexpr size_t kClimatologies = 3;
// The gaps between neighbouring quantiles are a mixture of so many patterns: the climatologies',
// and normal ones with several widths.
inline constexpr size_t kPatterns = kClimatologies + 5;
inline constexpr size_t kGaps = kLevels.size() - 1;

struct StepFeatures {
  double centre = 0, unit = 1;
  // Each member's forecast.
  std::vector<float> members;
  // The network's input. It begins with three values for each member: the squashed forecast, and
  // the overall and the recent error.
  std::vector<float> inputs;
  std::array<std::array<float, kGaps>, kPatterns> patterns{};
};

class Features {
 public:
  // `steps` count from the last position of the series, and outlive this object, as it does.
  Features(const Series& series, Steps steps, bool named = false);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  const Forecasts& members() const { return members_; }
  const std::vector<float>& traits() const { return traits_; }
  // The mean absolute error at the longest horizon that past origins could test.
  double furthest_error() const { return furthest_error_; }
  // The j-th step at the last level.
  double unchanged(size_t j) const { return parts_.restore(j, parts_.last_level()); }
  const Series& series() const { return origin_.series; }
  // Those of the j-th step, which do not depend on the others.
  void of_step(size_t j, StepFeatures& out);

 private:
  Origin origin_;
  Forecasts members_;
  Profiles profiles_;
  Decomposition parts_;
  double floor_;
  PastErrors errors_;
  std::vector<double> spreads_;
  std::array<Climatology, kClimatologies> climatologies_;
  Record record_;
  double noise_, furthest_error_, dispersion_ = 0;
  std::vector<float> traits_;
};

}  // namespace lagwise::forecast
