// What a member knows when it forecasts, and where it writes.
#pragma once

#include <string>
#include <vector>

#include "lagwise/forecast/series.hpp"

namespace lagwise::forecast {

// Steps ahead, from 1, in an order that never falls.
using Steps = std::span<const Position>;

// A member reads only the positions before `end`, so its forecasts from the past are honest.
struct Origin {
  Origin(const Series& whole, Position stop, Steps ahead)
      : series(whole), seasons(whole.seasons.within(stop)), end(stop), steps(ahead) {}

  Position target(size_t j) const { return end - 1 + steps[j]; }
  // The number of last values that every scale has.
  Position length() const { return end - series.first; }
  // The mean of the last `count` values, or of all if there are fewer.
  double last_mean(const Scaled& z, Position count) const {
    return z.mean(std::max(end - count, z.first()), end);
  }

  const Series& series;
  Seasons seasons;
  Position end;
  Steps steps;
};

// One row a member and one column a step, on the series' plain scale.
class Forecasts {
 public:
  explicit Forecasts(size_t steps, bool named = false) : steps_(steps), named_(named) {}

  // Adds the member whose forecast for the j-th step is value(j). Names are built only if wanted.
  template <class Name, class Value>
  void add(const Name& name, const Value& value) {
    if (named_) names_.emplace_back(name());
    const size_t start = values_.size();
    values_.resize(start + steps_);
    for (size_t j = 0; j < steps_; ++j) values_[start + j] = value(j);
    ++members_;
  }

  size_t members() const { return members_; }
  Table<double> table() { return {values_.data(), members_, steps_}; }
  double operator()(size_t member, size_t j) const { return values_[(member * steps_) + j]; }
  const std::vector<std::string>& names() const { return names_; }

 private:
  size_t steps_, members_ = 0;
  bool named_;
  std::vector<double> values_;
  std::vector<std::string> names_;
};

}  // namespace lagwise::forecast
