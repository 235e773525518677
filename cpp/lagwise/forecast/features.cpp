#include "lagwise/forecast/features.hpp"

#include <algorithm>
#include <cmath>

#include "lagwise/forecast/doubts.hpp"
#include "lagwise/forecast/traits.hpp"

namespace lagwise::forecast {
namespace {

// A member counts as at most this many units from the centre.
constexpr double kFurthest = 60;

// An error too small to mean anything: a hundredth of the mean change, or a tenth of a count.
double negligible_error(const Origin& origin) {
  const Position count = std::min<Position>(origin.length(), 1000);
  const Input x = origin.series.plain().window(origin.end - count, origin.end);
  double changes = 0;
  for (size_t t = 1; t < x.size(); ++t) changes += std::abs(x[t] - x[t - 1]);
  return 1e-6 + (0.01 * changes / static_cast<double>(count)) + (0.1 * origin.series.count);
}

std::array<Climatology, kClimatologies> climatologies_of(const Origin& origin) {
  const auto [first, second, longest] = origin.seasons;
  const Position cycle = first.length(), near = std::max<Position>(cycle / 48, 1);
  const Position recent = std::min(origin.length(), std::max<Position>(60, 14 * cycle));
  const Position spacing = odd(recent / 120);
  const bool nested = second != first;
  return {Climatology(origin, first, cycle < 24 ? 24 : 16, cycle < 24 ? 1 : 3, near),
          Climatology(origin, second, nested ? 8 : 6,
                      nested       ? 5
                      : cycle < 12 ? 1
                                   : 3,
                      second.whole() ? near : second.alignment),
          Climatology(origin, {}, 1, 2 * recent / spacing, spacing)};
}

Adjustment main_adjustment(const Seasons& seasons) {
  const bool nested = seasons.second != seasons.first && seasons.second.whole();
  return {Transform::plain, seasons.first, nested ? seasons.second : Season{}, {}, {.memory = 0.9}};
}

}  // namespace

Features::Features(const Series& series, Steps steps, bool named)
    : origin_(series, series.size, steps),
      members_(bounded_members(origin_, named)),
      profiles_(origin_),
      parts_(profiles_, main_adjustment(origin_.seasons)),
      floor_(negligible_error(origin_)),
      errors_(series, members_.members(), floor_),
      spreads_(parts_.models().spreads(steps)),
      climatologies_(climatologies_of(origin_)) {
  errors_.at(errors_.furthest(), record_);
  furthest_error_ = record_.error;
  errors_.at(1, record_);
  const std::array<Position, 1> next{1};
  noise_ = (record_.error + parts_.models().spreads(next)[0]) / 2;
  traits_ = traits_of(profiles_, parts_, noise_);
  traits_.push_back(log_ratio(furthest_error_, noise_));
  traits_.push_back(static_cast<float>(std::asinh(doubted_jump(series) / furthest_error_) / 3));
  const Position cycle = origin_.seasons.first.length(), places = std::min<Position>(cycle, 24);
  for (Position i = 0; i < places; ++i) {
    dispersion_ += parts_.first_profile().dispersion(series.size + (i * cycle / places));
  }
  dispersion_ = (dispersion_ / static_cast<double>(places)) + floor_;
  traits_.push_back(
      log_ratio(parts_.first_profile().dispersion(series.size - 1) + floor_, dispersion_));
}

void Features::of_step(size_t j, StepFeatures& out) {
  const Series& series = origin_.series;
  const Position h = origin_.steps[j];
  const size_t count = members_.members();
  errors_.at(h, record_);
  double centre = 0, disagreement = 0, above = 0;
  for (size_t m = 0; m < count; ++m) centre += record_.weights[m] * members_(m, j);
  for (size_t m = 0; m < count; ++m) {
    disagreement += record_.weights[m] * std::abs(members_(m, j) - centre);
  }
  const double unit = (0.35 * (record_.error + record_.recent_error)) + (0.5 * disagreement);
  out.centre = centre;
  out.unit = unit;

  out.members.resize(count);
  out.inputs.resize(3 * count);
  for (size_t m = 0; m < count; ++m) {
    const double away = std::clamp((members_(m, j) - centre) / unit, -kFurthest, kFurthest);
    above += away > 0 ? record_.weights[m] : 0;
    out.members[m] = static_cast<float>(away);
    out.inputs[m] = squash(away);
    out.inputs[count + m] = static_cast<float>(std::min(record_.overall[m], 4.0));
    out.inputs[(2 * count) + m] = static_cast<float>(std::min(record_.recent[m], 4.0));
  }
  const auto add = [&](std::initializer_list<double> values) {
    for (const double value : values) out.inputs.push_back(static_cast<float>(value));
  };
  const auto placed = [&](double x) { return squash((x - centre) / unit) / 2; };
  const auto ahead = static_cast<double>(h);
  const double here = (parts_.first_profile().dispersion(origin_.target(j)) + floor_) / dispersion_;
  const double level = std::max(1 + (series.kappa * centre), 0.0);
  add({log_ratio(ahead, 10), 1 / ahead, log_ratio(ahead, origin_.seasons.first.period),
       log_ratio(ahead, origin_.seasons.second.period),
       log_ratio(ahead, static_cast<double>(series.size)),
       log_ratio(std::max(ahead, static_cast<double>(errors_.furthest())),
                 static_cast<double>(errors_.furthest())),
       log_ratio(record_.evidence, 20), log_ratio(unit, noise_), log_ratio(here, 1), 2 * above - 1,
       record_.bias / record_.error, record_.recent_bias / record_.recent_error,
       placed(series.lowest), placed(series.highest), std::tanh(series.count / unit / 2),
       2 * series.kappa * unit / (level + (series.kappa * unit))});

  for (size_t c = 0; c < kClimatologies; ++c) {
    const Quantiles& q = climatologies_[c].at(h);
    for (const size_t i : {1, 3, 5, 7, 9, 11, 13}) out.inputs.push_back(placed(q[i]));
    out.inputs.push_back(log_ratio(q[11] - q[3] + (0.01 * unit), 3 * unit));
    for (size_t i = 0; i < kGaps; ++i) {
      out.patterns[c][i] = static_cast<float>(std::min((q[i + 1] - q[i]) / unit, kFurthest));
    }
  }
  const Quantiles& scores = normal_scores();
  size_t pattern = kClimatologies;
  for (const double width :
       {record_.error * here, record_.recent_error, disagreement, spreads_[j], unit}) {
    const auto size = static_cast<float>(std::min(width / unit, kFurthest));
    out.inputs.push_back(log_ratio(size + 0.01, 1));
    for (size_t i = 0; i < kGaps; ++i) {
      out.patterns[pattern][i] = size * static_cast<float>(scores[i + 1] - scores[i]);
    }
    ++pattern;
  }
}

}  // namespace lagwise::forecast
