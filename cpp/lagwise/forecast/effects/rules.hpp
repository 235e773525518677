// Rules for days that come once a year: "25 December", "the day after the 4th Thursday of
// November".
#pragma once

#include <array>
#include <string>
#include <vector>

#include "lagwise/forecast/effects/effects.hpp"

namespace lagwise::forecast {

enum class Anchor : std::uint8_t { holiday, bridge, date, easter, nth_weekday, last_weekday };
inline constexpr size_t kAnchors = 6;

struct Rule {
  Anchor anchor;
  // Which holiday, date or weekday of which month.
  int key;
  // Days after it.
  int offset = 0;

  Rule moved(int days) const { return {anchor, key, offset + days}; }
  // Whether it is a day that matters in much of the world.
  bool familiar() const;
  // The evidence that it needs, as a log-likelihood ratio: more where it is one of many.
  double penalty() const;
  std::string name() const;
  bool operator==(const Rule&) const = default;
};

// The days on which each rule falls, from `first` up to `stop`.
class Almanac {
 public:
  Almanac(Day first, Day stop, Table<const std::int64_t> holidays);

  // The number of keys of an anchor.
  int keys(Anchor anchor) const {
    return static_cast<int>(starts_[static_cast<size_t>(anchor)].size()) - 1;
  }
  // Without the rule's offset.
  std::span<const Day> days(const Rule& rule) const {
    const auto anchor = static_cast<size_t>(rule.anchor);
    const size_t start = starts_[anchor][rule.key];
    return std::span(days_[anchor]).subspan(start, starts_[anchor][rule.key + 1] - start);
  }

 private:
  void index(Anchor anchor, const std::vector<std::pair<int, Day>>& pairs);

  std::array<std::vector<Day>, kAnchors> days_;
  std::array<std::vector<size_t>, kAnchors> starts_;
};

// The rule for this day and month.
Rule rule_for(const Date& date);
std::string ordinal(int number);
// Such as "25 December".
std::string date_name(const Date& date);
// A placeholder, since only the caller knows the names.
inline std::string holiday_name(std::int64_t number) { return "{" + std::to_string(number) + "}"; }

}  // namespace lagwise::forecast
