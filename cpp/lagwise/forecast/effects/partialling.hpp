// Taking the season and the local level out of a series and its regressors alike, so that a
// regression explains only what the members will not (Frisch, Waugh and Lovell).
#pragma once

#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "lagwise/forecast/effects/design.hpp"

namespace lagwise::forecast {

// The rows of one lane at which y is observed.
class Lane {
 public:
  Lane(Input y, const Lanes& lanes, Position lane) : season_(lanes.season) {
    std::vector<Position> steps;
    const size_t most = (y.size() / lanes.count) + 1;
    rows.reserve(most);
    steps.reserve(most);
    windows_.reserve(most);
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

  // What the moving average leaves. A row between gaps is its own average, and says nothing.
  double degrees_of_freedom() const {
    double freedom = 0;
    for (const Window& window : windows_) freedom += 1 - window.share;
    return freedom;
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

// A row's weight halves at this age in its lane.
inline constexpr double kHalfLife = 300;

// The series on one scale, with its rows arranged in lanes.
struct Problem {
  using Values = std::vector<double>;

  Problem(Values values, const Lanes& layout)
      : y(std::move(values)), lanes(layout), made_(lanes.count) {}

  // Each is made when first used, since columns are chosen on a few.
  const Lane& lane(Position index) const {
    std::optional<Lane>& made = made_[index];
    return made ? *made : made.emplace(y, lanes, index);
  }

  // value(t) with its level and season taken out, and weighted by age, for some lanes.
  template <class Value>
  Values partialled(const Value& value, std::span<const Position> chosen,
                    const Values& weights) const {
    Values out;
    out.reserve(weights.size());
    for (const Position index : chosen) lane(index).partial_out(value, out);
    for (size_t i = 0; i < weights.size(); ++i) out[i] *= weights[i];
    return out;
  }
  Values response(std::span<const Position> chosen, const Values& weights = {}) const {
    return partialled([this](Position t) { return y[t]; }, chosen, weights);
  }
  // The roots of the rows' weights.
  Values weights(std::span<const Position> chosen) const {
    Values roots;
    for (const Position index : chosen) {
      for (const Position t : lane(index).rows) {
        const double age =
            static_cast<double>(std::ssize(y) - t) / static_cast<double>(lanes.count);
        roots.push_back(1 / std::sqrt(1 + (age / kHalfLife)));
      }
    }
    return roots;
  }
  // The lanes of one of so many parts of the day.
  std::vector<Position> part(Position index, Position parts) const {
    std::vector<Position> chosen(((index + 1) * lanes.count / parts) -
                                 (index * lanes.count / parts));
    std::iota(chosen.begin(), chosen.end(), index * lanes.count / parts);
    return chosen;
  }
  // At most so many lanes, spread over the day.
  std::vector<Position> sampled(Position most) const {
    const Position count = std::min(lanes.count, most);
    std::vector<Position> chosen;
    chosen.reserve(count);
    for (Position i = 0; i < count; ++i) chosen.push_back(i * lanes.count / count);
    return chosen;
  }

  Values y;
  Lanes lanes;

 private:
  mutable std::vector<std::optional<Lane>> made_;
};

}  // namespace lagwise::forecast
