#include "lagwise/forecast/past_errors.hpp"

#include <algorithm>
#include <cmath>

#include "lagwise/forecast/members.hpp"

namespace lagwise::forecast {
namespace {

constexpr int kOrigins = 16;
// Beyond a few steps, each horizon that is tried lies this far beyond the one before.
constexpr double kHorizonRatio = 1.14;
// In ranges of the data.
constexpr double kFurthestForecast = 800;

// The origins' distances from the end. They grow as cubes: many are recent, and some lie far back.
std::vector<Position> distances(const Series& series) {
  const Position n = series.size - series.first;
  const Position cycle = series.seasons.first.length(), second = series.seasons.second.length();
  const Position wanted = std::max({Position{120}, 30 * cycle, 4 * second});
  // An origin keeps two fifths of the series, and its first season if that leaves a few origins.
  Position reach = std::min({wanted, 3 * n / 5, n - 2});
  if (n - cycle > 6) reach = std::min(reach, n - cycle - 1);
  std::vector<Position> found;
  for (int i = 1; i <= kOrigins; ++i) {
    const double share = static_cast<double>(i) / kOrigins;
    const auto cubic = static_cast<Position>(share * share * share * static_cast<double>(reach));
    const Position distance = std::max(cubic, found.empty() ? 1 : found.back() + 1);
    if (distance <= reach) found.push_back(distance);
  }
  return found;
}

// The horizons to try from the i-th origin, offset so that they fall on all places of a season.
std::vector<Position> horizons(const Series& series, Position end, size_t i) {
  std::vector<Position> steps;
  double wanted = 1 + ((kHorizonRatio - 1) * std::fmod(0.618034 * static_cast<double>(i), 1.0));
  for (Position h = 1; end + h <= series.size; h = std::max(h + 1, static_cast<Position>(wanted))) {
    if (series.observed[end - 1 + h] != 0) steps.push_back(h);
    wanted *= kHorizonRatio;
    if (h == 1) wanted *= 2;
  }
  return steps;
}

// Weighted sums of each member's errors.
struct Sums {
  explicit Sums(size_t members) : absolute(members), signs(members) {}

  void add(Input errors, double weight) {
    for (size_t m = 0; m < errors.size(); ++m) {
      absolute[m] += weight * std::abs(errors[m]);
      signs[m] += weight * errors[m];
    }
    total += weight;
  }
  // Borrows from a neighbouring horizon, so that every horizon has something to go by.
  void borrow(const Sums& other) {
    const double weight = std::min(0.15, 2 / (other.total + 1e-9));
    for (size_t m = 0; m < absolute.size(); ++m) {
      absolute[m] += weight * other.absolute[m];
      signs[m] += weight * other.signs[m];
    }
    total += weight * other.total;
  }

  std::vector<double> absolute, signs;
  double total = 1e-9;
};

Record record_of(const Sums& overall, const Sums& recent, double floor) {
  const size_t members = overall.absolute.size();
  Record r{overall.absolute, recent.absolute, std::vector<double>(members)};
  for (size_t m = 0; m < members; ++m) {
    r.overall[m] = (r.overall[m] / overall.total) + floor;
    r.recent[m] = (r.recent[m] / recent.total) + (0.1 * r.overall[m]);
  }
  const double least = std::ranges::min(r.overall);
  double total = 0;
  for (size_t m = 0; m < members; ++m) {
    const double ratio = least / r.overall[m];
    total += r.weights[m] = ratio * ratio * ratio * ratio;
  }
  for (size_t m = 0; m < members; ++m) {
    const double weight = r.weights[m] /= total;
    r.error += weight * r.overall[m];
    r.recent_error += weight * r.recent[m];
    r.bias += weight * overall.signs[m] / overall.total;
    r.recent_bias += weight * recent.signs[m] / recent.total;
  }
  for (size_t m = 0; m < members; ++m) {
    r.overall[m] = std::log(static_cast<float>(r.overall[m] / r.error));
    r.recent[m] = std::log(static_cast<float>(r.recent[m] / r.recent_error));
  }
  r.evidence = overall.total;
  return r;
}

}  // namespace

Forecasts bounded_members(const Origin& origin, bool named) {
  Forecasts members = forecast_members(origin, named);
  const Series& series = origin.series;
  const double low = series.kappa > 0 ? -1 / series.kappa : -kFurthestForecast;
  const Table<double> table = members.table();
  for (double& value : Output(table.data, table.rows * table.columns)) {
    value = std::min(std::max(low, value), kFurthestForecast);
  }
  return members;
}

PastErrors::PastErrors(const Series& series, size_t members, double floor) {
  const std::vector<Position> back = distances(series);
  furthest_ = back.empty() ? 1 : back.back();
  const auto count = static_cast<size_t>(std::log2(static_cast<double>(furthest_))) + 2;
  std::vector<Sums> overall(count, Sums(members)), recent = overall;
  std::vector<double> errors(members);
  const double cycle = series.seasons.first.period;
  for (size_t i = 0; i < back.size(); ++i) {
    const Position end = series.size - back[i];
    const std::vector<Position> steps = horizons(series, end, i);
    if (steps.empty()) continue;
    const Origin origin(series, end, steps);
    const Forecasts forecasts = bounded_members(origin);
    for (size_t j = 0; j < steps.size(); ++j) {
      const double actual = series.plain()[origin.target(j)], h = static_cast<double>(steps[j]);
      for (size_t m = 0; m < members; ++m) errors[m] = actual - forecasts(m, j);
      const double place = std::log2(h), age = static_cast<double>(back[i] - steps[j]);
      const double fresh = 1 / std::pow(1 + (age / (1 + (h / 2) + (cycle / 4))), 2);
      const auto below = static_cast<size_t>(place);
      for (const size_t k : {below, below + 1}) {
        const double share = 1 - std::abs(place - static_cast<double>(k));
        if (share <= 0) continue;
        overall[k].add(errors, share);
        recent[k].add(errors, share * fresh);
      }
    }
  }
  for (size_t k = 0; k < count; ++k) {
    const size_t neighbour = k == 0 ? 1 : k - 1;
    overall[k].borrow(overall[neighbour]);
    recent[k].borrow(recent[neighbour]);
    records_.push_back(record_of(overall[k], recent[k], floor));
  }
}

void PastErrors::at(Position h, Record& out) const {
  const double place = std::log2(static_cast<double>(std::min(h, furthest_)));
  const auto below = static_cast<size_t>(place);
  const double share = place - static_cast<double>(below);
  const Record &a = records_[below], &b = records_[below + 1];
  const auto mix = [share](double x, double y) { return x + (share * (y - x)); };
  for (const auto field : {&Record::overall, &Record::recent, &Record::weights}) {
    (out.*field).resize((a.*field).size());
    std::ranges::transform(a.*field, b.*field, (out.*field).begin(), mix);
  }
  for (const auto field : {&Record::error, &Record::recent_error, &Record::bias,
                           &Record::recent_bias, &Record::evidence}) {
    out.*field = mix(a.*field, b.*field);
  }
}

}  // namespace lagwise::forecast
