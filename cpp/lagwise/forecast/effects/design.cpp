#include "lagwise/forecast/effects/design.hpp"

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "lagwise/forecast/effects/rules.hpp"
#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {
namespace {

using Values = std::vector<double>;

// A regressor that was given is expected to matter. Its variants, and days of the month, are many.
constexpr double kPlain = 6, kVariant = 12, kUnasked = 18;

// Regressor j in units of its range. A missing value fades from the one before towards the mean, as
// far as the regressor is autocorrelated. A flag keeps its zero, and any other is centred.
struct Standardised {
  Standardised(Table<const double> table, size_t j, Position known) : x(table.rows) {
    double lowest = kInfinity, highest = -kInfinity, mean = 0, count = 0;
    for (Position t = 0; t < known; ++t) {
      const double value = table[t][j];
      if (std::isnan(value)) continue;
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
      mean += (value - mean) / ++count;
    }
    varies = highest > lowest;
    if (!varies) return;
    double squares = 0, products = 0, before = 0;
    for (size_t t = 0; t < x.size(); ++t) {
      x[t] = (table[t][j] - mean) / (highest - lowest);
      if (static_cast<Position>(t) >= known || std::isnan(x[t])) continue;
      flag &= table[t][j] == lowest || table[t][j] == highest;
      squares += x[t] * x[t];
      products += x[t] * std::exchange(before, x[t]);
    }
    const double persistence = std::max(products / squares, 0.0);
    for (size_t t = 0; t < x.size(); ++t) {
      if (std::isnan(x[t])) x[t] = t > 0 ? persistence * x[t - 1] : 0;
    }
    if (!flag) return;
    for (double& value : x) value += (mean - lowest) / (highest - lowest);
  }

  Values x;
  bool varies = false, flag = true;
};

Values smoothed(Values x, double steps) {
  for (size_t t = 1; t < x.size(); ++t) x[t] = x[t - 1] + ((x[t] - x[t - 1]) / steps);
  return x;
}

// A function of the date with its name.
struct MonthPattern {
  static constexpr size_t kCount = 39;

  // Calls add(pattern, value) for those that are not zero on this date.
  template <class Add>
  static void at(const Date& date, const Add& add) {
    const double share = (date.day - 1.0) / (date.day + date.days_left - 1.0);
    const double centred = (2 * share) - 1;
    add(date.day - 1, 1.0);
    if (date.days_left < 2) add(31 + date.days_left, 1.0);
    if (date.last_working_day()) add(33, 1.0);
    if (date.first_working_day()) add(34, 1.0);
    // Legendre polynomials
    const double square = centred * centred;
    add(35, centred);
    add(36, ((3 * square) - 1) / 2);
    add(37, centred * ((5 * square) - 3) / 2);
    add(38, ((((35 * square) - 30) * square) + 3) / 8);
  }

  static std::string name(size_t pattern) {
    constexpr std::array<const char*, 5> kNames{
        "the last day of the month", "the last day but one of the month",
        "the last working day of the month", "the first working day of the month",
        "a course within the month"};
    if (pattern < 31) return "the " + ordinal(static_cast<int>(pattern) + 1) + " of the month";
    return kNames[std::min<size_t>(pattern - 31, 4)];
  }
};

// Calls add(pattern, value) for each of the `span` days from `first`.
template <class Add>
void for_month_patterns(Day first, Day span, const Add& add) {
  for (Day day = first; day < first + span; ++day) MonthPattern::at(Date(day), add);
}

}  // namespace

Lanes::Lanes(const Seasons& seasons) {
  const Position first = seasons.first.length(), second = seasons.second.length();
  if (first >= 12 && seasons.first.whole() && (first >= 24 || second == 7 * first)) {
    count = first;
    season = seasons.second.whole() && second <= 7 * first ? second / first : 1;
    reach = 10;
  } else if (first > 1) {
    season = first;
    reach = first == 5 || first == 7 ? first + 3 : 3;
  }
}

Design::Design(const Lanes& lanes, Position known, Values profile) : lanes_(lanes), known_(known) {
  if (lanes.season == 1) return;
  cycles_.push_back(keep(std::move(profile)));
  for (Position place = 0; place < lanes.season && lanes.count == 1 && lanes.season <= 7; ++place) {
    Values only(lanes.season);
    only[place] = 1;
    cycles_.push_back(keep(std::move(only)));
  }
}

void Design::add_curve(size_t source, const Values* x, std::initializer_list<double> knots,
                       double threshold) {
  columns_.push_back({source, x, threshold});
  Values sample;
  for (Position t = 0; t < known_; t += odd(known_ / 400)) sample.push_back((*x)[t]);
  std::ranges::sort(sample);
  for (const double share : knots) {
    // A bend needs enough values beyond it.
    if (std::min(share, 1 - share) * static_cast<double>(known_) < 8) continue;
    columns_.push_back(
        {source, x, kVariant, 0, sorted_quantile(sample, share), share < 0.5 ? -1.0 : 1.0});
  }
}

void Design::add_regressor(Table<const double> regressors, size_t j) {
  Standardised regressor(regressors, j, known_);
  if (!regressor.varies) return;
  const Values* x = keep(std::move(regressor.x));
  const size_t first = columns_.size();
  const auto day = static_cast<double>(lanes_.count);
  if (regressor.flag) {
    columns_.push_back({j, x, kPlain});
  } else {
    add_curve(j, x, {0.05, 0.2, 0.4, 0.6, 0.8, 0.95}, kPlain);
    add_curve(j, keep(smoothed(*x, lanes_.count > 1 ? day : 4)), {0.3, 0.6, 0.85}, kVariant);
    if (lanes_.count > 1) add_curve(j, keep(smoothed(*x, day / 6)), {0.3, 0.6, 0.85}, kVariant);
  }
  for (const Position lag : {Position{1}, Position{2}, lanes_.count > 1 ? lanes_.count : 3}) {
    columns_.push_back({j, x, kVariant, lag});
  }
  if (lanes_.season > 3 && lanes_.season <= 7)
    columns_.push_back({j, x, kVariant, lanes_.season * lanes_.count});
  for (const Values* cycle : cycles_) columns_.push_back({j, x, kVariant, 0, 0, 0, cycle});
  for (Column& column : std::span(columns_).subspan(first)) column.measured = !regressor.flag;
}

void Design::add_days_of_month(const Drivers& drivers, std::span<const Residual> residuals) {
  Values sizes;
  for (Position i = 0; i < std::ssize(residuals); i += odd(std::ssize(residuals) / 300)) {
    sizes.push_back(std::abs(residuals[i].value));
  }
  if (sizes.size() < 10) return;
  const double limit = (3 * order_statistic(sizes, sizes.size() * 4 / 5)) + 1e-9;
  // A quick score test on clipped residuals spares the regression nearly all of these columns.
  std::array<double, MonthPattern::kCount> products{}, squares{};
  double variance = 0, count = 0;
  const Day span = drivers.span();
  for (const Residual& raw : residuals) {
    const double residual = std::clamp(raw.value, -limit, limit);
    for_month_patterns(drivers.days[raw.t], span, [&](size_t pattern, double value) {
      products[pattern] += value * residual;
      squares[pattern] += value * value;
      variance += residual * residual;
      ++count;
    });
  }
  std::array<Values, MonthPattern::kCount> wanted;
  const size_t rows = drivers.days.size();
  bool any = false;
  for (size_t pattern = 0; pattern < wanted.size(); ++pattern) {
    const double bar = 0.7 * kUnasked * squares[pattern] * variance / count;
    if (squares[pattern] < 3 || !(products[pattern] * products[pattern] > bar)) continue;
    wanted[pattern].resize(rows);
    any = true;
  }
  if (!any) return;
  for (size_t t = 0; t < rows; ++t) {
    for_month_patterns(drivers.days[t], span, [&](size_t pattern, double value) {
      if (!wanted[pattern].empty()) wanted[pattern][t] += value;
    });
  }
  for (size_t pattern = 0; pattern < wanted.size(); ++pattern) {
    if (wanted[pattern].empty()) continue;
    columns_.push_back({drivers.regressors.columns, keep(std::move(wanted[pattern])), kUnasked});
    columns_.back().name = MonthPattern::name(pattern);
  }
}

void Design::add_holiday_shares(const Drivers& drivers) {
  // Months and longer steps are labelled by their first day or by their last.
  const Indices days = drivers.days;
  const bool by_end = Date(days[0]).days_left < 3;
  std::map<std::int64_t, Values> shares;
  for (size_t i = 0; i < drivers.holidays.rows; ++i) {
    const Day day = drivers.holidays[i][0];
    const Position t = by_end ? std::ranges::lower_bound(days, day) - days.begin()
                              : std::ranges::upper_bound(days, day) - days.begin() - 1;
    if (t < 0 || t >= std::ssize(days) || std::abs(days[t] - day) > drivers.span()) continue;
    for (const std::int64_t key : {std::int64_t{-1}, drivers.holidays[i][1]}) {
      Values& share = shares.try_emplace(key, days.size()).first->second;
      share[t] += key >= 0 || Date(day).working() ? 1 : 0;  // -1 counts the working days lost
    }
  }
  for (auto& [key, share] : shares) {
    columns_.push_back(
        {drivers.regressors.columns, keep(std::move(share)), key < 0 ? kPlain : kVariant});
    columns_.back().name = key < 0 ? "holidays on working days" : holiday_name(key);
  }
}

}  // namespace lagwise::forecast
