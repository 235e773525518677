// How well each member has forecast this series, from past origins and without their future.
#pragma once

#include <vector>

#include "lagwise/forecast/origin.hpp"

namespace lagwise::forecast {

// The members' errors at one horizon.
struct Record {
  // The log of each mean absolute error over the ensemble's: from all origins, and from the latest.
  std::vector<double> overall, recent;
  // Weights that fall with the fourth power of the error.
  std::vector<double> weights;
  // The mean absolute errors under those weights, and the mean signed ones.
  double error = 0, recent_error = 0, bias = 0, recent_bias = 0;
  // The number of errors, each by its weight.
  double evidence = 0;
};

class PastErrors {
 public:
  // Errors below `floor` count as that much.
  PastErrors(const Series& series, size_t members, double floor);

  // The record h steps ahead. Beyond the furthest horizon that was tried, it is that one's.
  void at(Position h, Record& out) const;
  Position furthest() const { return furthest_; }

 private:
  std::vector<Record> records_;  // at 1, 2, 4, 8 … steps
  Position furthest_ = 1;
};

// The members' forecasts, kept at or above the data's zero and within reach of the data.
Forecasts bounded_members(const Origin& origin, bool named = false);

}  // namespace lagwise::forecast
