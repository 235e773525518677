// Taking the season and the local level out of a series and its regressors alike, so that a
// regression explains only what the members will not (Frisch, Waugh and Lovell).
#pragma once

#include <cmath>
#include <vector>

#include "lagwise/forecast/effects/design.hpp"

namespace lagwise::forecast {

// The rows of one lane at which y is observed.
class Lane {
 public:
  Lane(Input y, const Lanes& lanes, Position lane) : season_(lanes.season) {
    std::vector<Position> steps;
    for (Position t = lane, step = 0; t < std::ssize(y); t += lanes.count, ++step) {
      if (std::isnan(y[t])) continue;
      rows.push_back(t);
      steps.push_back(step);
    }
    if (std::ssize(rows) < 2 * season_) season_ = 1;
    shares_.resize(season_);
    size_t low = 0, high = 0;
    for (const Position step : steps) {
      while (steps[low] < step - lanes.reach) ++low;
      while (high < steps.size() && steps[high] <= step + lanes.reach) ++high;
      windows_.push_back(
          {low, high, static_cast<size_t>(step % season_), 1 / static_cast<double>(high - low)});
      ++shares_[step % season_];
    }
    for (double& share : shares_) share = 1 / std::max(share, 1.0);
  }

  // Appends value(t) at the rows, less its seasonal means and its moving average.
  template <class Value>
  void partial_out(const Value& value, std::vector<double>& out) const {
    const size_t start = out.size(), n = rows.size();
    out.resize(start + n);
    const Output x = Output(out).subspan(start);
    for (size_t i = 0; i < n; ++i) x[i] = value(rows[i]);
    remove_season(x);
    std::vector<double> sums(n + 1);
    for (size_t i = 0; i < n; ++i) sums[i + 1] = sums[i] + x[i];
    for (size_t i = 0; i < n; ++i) {
      x[i] -= (sums[windows_[i].high] - sums[windows_[i].low]) * windows_[i].share;
    }
    remove_season(x);  // a trend biased the first means
  }

  std::vector<double> seasonal_means(Input x) const {
    std::vector<double> means(season_);
    for (size_t i = 0; i < x.size(); ++i) means[windows_[i].place] += x[i];
    for (size_t place = 0; place < means.size(); ++place) means[place] *= shares_[place];
    return means;
  }

  std::vector<Position> rows;

 private:
  struct Window {
    size_t low, high, place;
    double share;
  };

  void remove_season(Output x) const {
    if (season_ == 1) return;
    const std::vector<double> means = seasonal_means(x);
    for (size_t i = 0; i < x.size(); ++i) x[i] -= means[windows_[i].place];
  }

  Position season_;
  std::vector<Window> windows_;
  std::vector<double> shares_;
};

}  // namespace lagwise::forecast
