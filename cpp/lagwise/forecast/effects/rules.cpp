#include "lagwise/forecast/effects/rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lagwise::forecast {
namespace {

constexpr std::array<const char*, 12> kMonths{"January",   "February", "March",    "April",
                                              "May",       "June",     "July",     "August",
                                              "September", "October",  "November", "December"};
constexpr std::array<const char*, 7> kWeekdays{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                               "Friday", "Saturday", "Sunday"};

constexpr int date_key(int day, int month) { return (31 * (month - 1)) + day - 1; }
constexpr int weekday_key(int weekday, int month, int nth = 1) {
  return (84 * (nth - 1)) + (7 * (month - 1)) + weekday;
}

// Where a few years fit several rules, these are the likeliest.
constexpr std::array<Rule, 14> kFamiliar{{{Anchor::date, date_key(1, 1)},
                                          {Anchor::date, date_key(1, 5)},
                                          {Anchor::date, date_key(24, 12)},
                                          {Anchor::date, date_key(25, 12)},
                                          {Anchor::date, date_key(26, 12)},
                                          {Anchor::date, date_key(31, 12)},
                                          {Anchor::easter, 0, -2},
                                          {Anchor::easter, 0, 0},
                                          {Anchor::easter, 0, 1},
                                          {Anchor::nth_weekday, weekday_key(3, 11, 4), 0},
                                          {Anchor::nth_weekday, weekday_key(3, 11, 4), 1},
                                          {Anchor::nth_weekday, weekday_key(3, 11, 4), 4},
                                          {Anchor::nth_weekday, weekday_key(0, 9, 1), 0},
                                          {Anchor::last_weekday, weekday_key(0, 5), 0}}};

}  // namespace

Rule rule_for(const Date& date) { return {Anchor::date, date_key(date.day, date.month)}; }

std::string ordinal(int number) {
  constexpr std::array<const char*, 4> kEndings{"th", "st", "nd", "rd"};
  return std::to_string(number) + kEndings[number / 10 != 1 && number % 10 < 4 ? number % 10 : 0];
}

std::string date_name(const Date& date) {
  return std::to_string(date.day) + " " + kMonths[date.month - 1];
}

bool Rule::familiar() const { return std::ranges::find(kFamiliar, *this) != kFamiliar.end(); }

double Rule::penalty() const {
  if (anchor == Anchor::date) return 9;
  if (anchor == Anchor::easter) return 8;
  return offset == 0 ? 9.5 : 11;
}

std::string Rule::name() const {
  const auto weekday = [&] {
    return std::string(kWeekdays[key % 7]) + " of " + kMonths[key % 84 / 7];
  };
  std::string day = "Easter";
  if (anchor == Anchor::holiday) day = holiday_name(key);
  if (anchor == Anchor::bridge) day = "bridge days";
  if (anchor == Anchor::date) {
    constexpr int kLeapYear = 2000;
    return date_name(Date(day_number(kLeapYear, (key / 31) + 1, (key % 31) + 1) + offset));
  }
  if (anchor == Anchor::nth_weekday) day = "the " + ordinal((key / 84) + 1) + " " + weekday();
  if (anchor == Anchor::last_weekday) day = "the last " + weekday();
  if (offset == 0) return day;
  const std::string distance =
      std::abs(offset) == 1 ? "the day" : std::to_string(std::abs(offset)) + " days";
  return distance + (offset < 0 ? " before " : " after ") + day;
}

Almanac::Almanac(Day first, Day stop, Table<const std::int64_t> holidays) {
  std::array<std::vector<std::pair<int, Day>>, kAnchors> pairs;
  const auto add = [&](Anchor anchor, int key, Day day) {
    pairs[static_cast<size_t>(anchor)].emplace_back(key, day);
  };
  for (Day day = first; day < stop; ++day) {
    const Date date(day);
    add(Anchor::date, date_key(date.day, date.month), day);
    if (date.day <= 28)
      add(Anchor::nth_weekday, weekday_key(date.weekday, date.month, (date.day + 6) / 7), day);
    if (date.days_left < 7) add(Anchor::last_weekday, weekday_key(date.weekday, date.month), day);
  }
  for (int year = Date(first).year; year <= Date(stop).year; ++year)
    add(Anchor::easter, 0, easter(year));
  for (size_t i = 0; i < holidays.rows; ++i) {
    const Day day = holidays[i][0];
    require(holidays[i][1] >= 0 && holidays[i][1] < 100'000, "a holiday's number is out of range");
    if (day < first || day >= stop) continue;
    add(Anchor::holiday, static_cast<int>(holidays[i][1]), day);
    // A Monday or a Friday between a holiday and the weekend.
    const int weekday = Date(day).weekday;
    if (weekday == 1 || weekday == 3) add(Anchor::bridge, 0, day + weekday - 2);
  }
  for (size_t anchor = 0; anchor < kAnchors; ++anchor)
    index(static_cast<Anchor>(anchor), pairs[anchor]);
}

// A counting sort by key.
void Almanac::index(Anchor anchor, const std::vector<std::pair<int, Day>>& pairs) {
  std::vector<size_t>& starts = starts_[static_cast<size_t>(anchor)];
  std::vector<Day>& days = days_[static_cast<size_t>(anchor)];
  starts.resize(pairs.empty() ? 1 : std::ranges::max(pairs).first + 2);
  for (const auto& pair : pairs) ++starts[pair.first];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  days.resize(pairs.size());
  for (auto pair = pairs.rbegin(); pair != pairs.rend(); ++pair)
    days[--starts[pair->first]] = pair->second;
}

}  // namespace lagwise::forecast
