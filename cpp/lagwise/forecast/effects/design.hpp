// The columns that a regression may choose from.
#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "lagwise/forecast/effects/effects.hpp"

namespace lagwise::forecast {

// A function of one regressor, or of the date.
struct Column {
  double operator()(Position t) const {
    double value = (*values)[std::max<Position>(t - lag, 0)] - knot;
    if (hinge != 0) value = std::max(hinge * value, 0.0);
    return cycle == nullptr
               ? value
               : value * (*cycle)[static_cast<unsigned>(t) % static_cast<unsigned>(cycle->size())];
  }

  size_t source;
  const std::vector<double>* values;
  // The F statistic that it must pass to be chosen.
  double threshold;
  Position lag = 0;
  // The column is max(hinge × (x - knot), 0) for a hinge of ±1, and x - knot for 0.
  double knot = 0, hinge = 0;
  // Repeating factors, which let the effect differ by weekday.
  const std::vector<double>* cycle = nullptr;
  std::string name{};  // NOLINT(readability-redundant-member-init): so that it may be left out
  // Whether it comes from a regressor that is more than a flag.
  bool measured = false;
};

// Data within the day are regressed as a daily series for each time of day: a lane. Others have
// one.
struct Lanes {
  explicit Lanes(const Seasons& seasons);

  Position count = 1;
  // The season within a lane, and the values on each side that give its local level.
  Position season = 1, reach = 2;
};

struct Residual {
  Position t;
  double value;
};

class Design {
 public:
  // `profile` is the series' usual deviation from its level in each place of a lane's season, and
  // lane. Only regressors need it.
  Design(const Lanes& lanes, Position known, std::vector<double> profile);

  // A regressor as it is, curved, delayed, smoothed, and by weekday.
  void add_regressor(Table<const double> regressors, size_t j);
  // Days and slopes of the month that stand out in these residuals.
  void add_days_of_month(const Drivers& drivers, std::span<const Residual> residuals);
  // How many days of each holiday a step holds.
  void add_holiday_shares(const Drivers& drivers);

  const std::vector<Column>& columns() const { return columns_; }

 private:
  const std::vector<double>* keep(std::vector<double> values) {
    return &storage_.emplace_back(std::move(values));
  }
  void add_curve(size_t source, const std::vector<double>* x, std::initializer_list<double> knots,
                 double threshold);

  Lanes lanes_;
  Position known_;
  std::deque<std::vector<double>> storage_;
  std::vector<const std::vector<double>*> cycles_;
  std::vector<Column> columns_;
};

}  // namespace lagwise::forecast
