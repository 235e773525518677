// The members of the ensemble. Each file in members/ adds a few that share one idea.
//
// Every series gets the same members in the same order. Where it lacks a season, a member makes do
// with a shorter one or with none. The combiner's parameters are trained for this list.
#pragma once

#include "lagwise/forecast/origin.hpp"

namespace lagwise::forecast {

#define LAGWISE_MEMBERS                                                                  \
  recent_levels, adjusted_arima, past_cycles, analogues, autoregressions, sparse_demand, \
      past_years, harmonics

using AddMembers = void(const Origin& origin, Forecasts& out);
AddMembers LAGWISE_MEMBERS;

// The forecasts of all members.
inline Forecasts forecast_members(const Origin& origin, bool named = false) {
  Forecasts out(origin.steps.size(), named);
  for (AddMembers* add : {LAGWISE_MEMBERS}) add(origin, out);
  return out;
}

}  // namespace lagwise::forecast
