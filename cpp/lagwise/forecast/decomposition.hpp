// A series less its seasons, with small ARIMA models of what is left.
#pragma once

#include <string>

#include "lagwise/forecast/arima_grid.hpp"
#include "lagwise/forecast/profile.hpp"

namespace lagwise::forecast {

// How to take the seasons out.
struct Adjustment {
  Transform transform = Transform::plain;
  // Up to three profiles, each on top of the one before.
  Season first{}, second{}, longest{};
  Averaging averaging{};
  // The models see the means of blocks of so many steps, such as days of hours.
  Position block = 1;

  std::string name() const;
  bool operator==(const Adjustment&) const = default;
};

class Decomposition {
 public:
  Decomposition(Profiles& profiles, const Adjustment& adjustment);

  // The last adjusted values or block means, with NaN for those that were imputed.
  Input adjusted() const { return adjusted_; }
  double last_level() const;
  const ArimaGrid& models() const { return models_; }
  // That of the first season, and the sum of all.
  const Profile& first_profile() const { return first_; }
  const Profile& profile() const { return profile_; }
  // The forecast for the origin's j-th step, given that of the adjusted series.
  double restore(size_t j, double level) const;
  double forecast(size_t j, const ForecastFunction& function) const;

 private:
  std::vector<double> adjust();

  const Origin& origin_;
  const Scaled& z_;
  Position block_;
  Profile &first_, &profile_;
  std::vector<double> adjusted_;
  ArimaGrid models_;
  std::vector<double> seasonal_;  // for each step
  double ceiling_ = kInfinity;
};

}  // namespace lagwise::forecast
