// A seasonal profile: how far each place in a season lies from the level, averaged over past
// cycles.
#pragma once

#include <deque>
#include <tuple>
#include <vector>

#include "lagwise/forecast/origin.hpp"

namespace lagwise::forecast {

struct Averaging {
  // Each cycle counts this share of the one after it.
  double memory = 1;
  bool median = false;
  // Whether the season grows with the level, as in level × (1 + κ profile).
  bool proportional = false;
  // The neighbouring places that are averaged: an odd number, or whole cycles of a shorter season.
  Position width = 1;

  bool operator==(const Averaging&) const = default;
};

class Profile {
 public:
  // It adds to `shorter`, the profile of a shorter season, what that leaves. Each addition is
  // shrunk towards zero by the share of its variance that noise explains (James and Stein).
  Profile(const Origin& origin, const Scaled& z, Season season, Averaging averaging,
          Profile* shorter = nullptr);

  // At one position, past or future; and on average over `count` positions from there.
  double at(Position t);
  double over(Position start, Position count);
  // The level that a value shows, and the value at a level. NaN where the season leaves no trace.
  double level_of(double value, double seasonal) const {
    if (kappa_ == 0) return value - seasonal;
    const double factor = 1 + (kappa_ * seasonal);
    return factor > 0.15 ? (value - seasonal) / factor : kMissing;
  }
  double value_at(double level, double seasonal) const {
    return level + (seasonal * (1 + (kappa_ * level)));
  }
  double shrinkage() const { return shrinkage_; }
  // The standard deviation over cycles of the deviations at the place of position t.
  double dispersion(Position t) const;

 private:
  struct Estimate {
    double mean = 0, variance = 0;
    // Σ w² / (Σ w)², which takes one cycle's variance to the mean's.
    double concentration = 1;
  };

  template <class Visit>
  void for_cycles(Position start, Position count, const Visit& visit) const;
  double average(Position start, Position count) const;
  Estimate estimate(Position start, Position count) const;
  double shrunk(double own, double base) const { return base + (shrinkage_ * (own - base)); }

  const Scaled& z_;
  Position end_;
  Season season_;
  bool whole_;
  Position length_, cycles_;
  Averaging averaging_;
  Profile* shorter_;
  double kappa_, slope_ = 0, shrinkage_ = 0;
  std::vector<double> known_;  // by place, for a short and whole season
};

// The profiles at one origin, each made once.
class Profiles {
 public:
  explicit Profiles(const Origin& origin) : origin_(origin) {}

  const Origin& origin() const { return origin_; }
  Profile& of(Transform transform, Season season, Averaging averaging, Profile* shorter);

 private:
  using Key = std::tuple<Transform, Season, Averaging, Profile*>;

  const Origin& origin_;
  std::vector<Key> keys_;
  std::deque<Profile> profiles_;
};

}  // namespace lagwise::forecast
