#include "lagwise/forecast/decomposition.hpp"

#include <algorithm>
#include <cmath>

#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {
namespace {

constexpr Position kMostBlocks = 48;

// The longest season is followed as a smooth course: for a year, by means of about a month.
Position course_width(const Adjustment& adjustment) {
  const Position cycle = std::max(adjustment.first.length(), adjustment.second.length());
  const Position width = adjustment.longest.length() / 13;
  return cycle > 1 ? std::max<Position>(width / cycle, 1) * cycle
                   : std::max<Position>(odd(width), 3);
}

Profile& with_longer_seasons(Profiles& profiles, const Adjustment& a, Profile* sum) {
  if (a.second.exists()) sum = &profiles.of(a.transform, a.second, a.averaging, sum);
  if (!a.longest.exists()) return *sum;
  Averaging smooth = a.averaging;
  smooth.width = course_width(a);
  return profiles.of(a.transform, a.longest, smooth, sum);
}

}  // namespace

std::string Adjustment::name() const {
  std::string seasons;
  size_t count = 0;
  for (const Season& season : {first, second, longest}) {
    if (season.exists()) seasons += (count++ > 0 ? " and " : "") + season.name();
  }
  std::string text = block > 1 ? " of " + std::to_string(block) + "-step means" : "";
  if (count > 0) {
    const char* kind = averaging.median                          ? "median "
                       : averaging.memory < 0.7                  ? "recent "
                       : longest.exists() || averaging.width > 1 ? "smooth "
                                                                 : "";
    text += (averaging.proportional ? " × " : " + ") + std::string(kind) +
            (count > 1 ? "seasons of " : "season of ") + seasons;
  }
  if (transform == Transform::plain) return text;
  return text + (transform == Transform::root ? ", on the root scale" : ", on the log scale");
}

Decomposition::Decomposition(Profiles& profiles, const Adjustment& adjustment)
    : origin_(profiles.origin()),
      z_(origin_.series.on(adjustment.transform)),
      block_(std::min(adjustment.block, origin_.length())),
      first_(profiles.of(adjustment.transform, adjustment.first, adjustment.averaging, nullptr)),
      profile_(with_longer_seasons(profiles, adjustment, &first_)),
      adjusted_(adjust()),
      models_(adjusted_),
      seasonal_(origin_.steps.size()) {
  for (size_t j = 0; j < seasonal_.size(); ++j) {
    seasonal_[j] = profile_.at(origin_.target(j));
  }
  // Growth on the log scale may repeat that of the values seen, but no more.
  if (adjustment.transform == Transform::log) {
    const auto [lowest, highest] = extremes(adjusted_);
    ceiling_ = highest + (highest - lowest);
  }
}

std::vector<double> Decomposition::adjust() {
  const Position count =
      std::min(origin_.length() / block_, block_ > 1 ? kMostBlocks : kLongestFit);
  std::vector<double> levels;
  levels.reserve(count);
  for (Position t = origin_.end - (count * block_); t < origin_.end; t += block_) {
    const bool imputed = block_ == 1 && origin_.series.observed[t] == 0;
    const double value = block_ == 1 ? z_[t] : z_.mean(t, t + block_);
    const double level = imputed ? kMissing : profile_.level_of(value, profile_.over(t, block_));
    if (!levels.empty() || !std::isnan(level)) levels.push_back(level);
  }
  if (levels.empty()) levels.push_back(origin_.last_mean(z_, block_));
  return levels;
}

double Decomposition::last_level() const {
  return *std::find_if(adjusted_.rbegin(), adjusted_.rend(),
                       [](double level) { return !std::isnan(level); });
}

double Decomposition::restore(size_t j, double level) const {
  return z_.inverse(profile_.value_at(std::min(level, ceiling_), seasonal_[j]));
}

double Decomposition::forecast(size_t j, const ForecastFunction& function) const {
  const Position h = origin_.steps[j];
  if (block_ == 1) return restore(j, function(h));
  // Between the middles of blocks, the level is interpolated.
  const Position halves = (2 * h) + block_ - 1, blocks = halves / (2 * block_);
  const double share = static_cast<double>(halves % (2 * block_)) / static_cast<double>(2 * block_);
  return restore(j, ((1 - share) * function(blocks)) + (share * function(blocks + 1)));
}

}  // namespace lagwise::forecast
