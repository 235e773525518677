// Days of the Gregorian calendar, counted from 1 January 1970.
#pragma once

#include <chrono>
#include <cstdint>

namespace lagwise::forecast {

using Day = std::int64_t;

constexpr Day day_number(int year, int month, int day) {
  const std::chrono::sys_days point = std::chrono::year(year) / month / day;
  return point.time_since_epoch().count();
}

struct Date {
  explicit Date(Day number) {
    namespace chrono = std::chrono;
    const chrono::sys_days point{chrono::days(number)};
    const chrono::year_month_day date(point);
    year = static_cast<int>(date.year());
    month = static_cast<int>(static_cast<unsigned>(date.month()));
    day = static_cast<int>(static_cast<unsigned>(date.day()));
    weekday = static_cast<int>(chrono::weekday(point).iso_encoding()) - 1;
    days_left =
        static_cast<int>(static_cast<unsigned>((date.year() / date.month() / chrono::last).day())) -
        day;
  }

  // From 0 to 364, and the same for a date in every year: 29 February counts as the 28th.
  int day_of_year() const {
    return static_cast<int>(day_number(1970, month, month == 2 && day == 29 ? 28 : day));
  }
  bool working() const { return weekday < 5; }
  bool first_working_day() const { return working() && (day == 1 || (weekday == 0 && day <= 3)); }
  bool last_working_day() const {
    return working() && (days_left == 0 || (weekday == 4 && days_left <= 2));
  }

  // Months and days count from 1, and weekdays from 0 for Monday.
  int year, month, day, weekday;
  // In the month, after this one.
  int days_left;
};

// Easter Sunday in the western churches, by the anonymous Gregorian computus.
inline Day easter(int year) {
  const int golden = year % 19, century = year / 100, within = year % 100;
  const int lunar = (century - ((century + 8) / 25) + 1) / 3;
  const int moon = ((19 * golden) + century - (century / 4) - lunar + 15) % 30;
  const int sunday = (32 + (2 * (century % 4)) + (2 * (within / 4)) - moon - (within % 4)) % 7;
  const int late = (golden + (11 * moon) + (22 * sunday)) / 451;
  return day_number(year, 3, 22) + moon + sunday - (Day{7} * late);
}

}  // namespace lagwise::forecast
