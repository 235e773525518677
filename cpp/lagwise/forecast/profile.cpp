#include "lagwise/forecast/profile.hpp"

#include <algorithm>
#include <cmath>

#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {
namespace {

constexpr Position kMostCycles = 20, kMedianCycles = 7;
// A cycle with less than this weight is left out.
constexpr double kNegligible = 0.1;
// The places from which the shrinkage is estimated.
constexpr Position kSampledPlaces = 16;
constexpr Position kLongestTabulated = 400;

Position cycles_for(const Averaging& averaging) {
  if (averaging.median) return kMedianCycles;
  if (averaging.memory >= 1) return kMostCycles;
  const double cycles = std::ceil(std::log(kNegligible) / std::log(averaging.memory));
  return std::min(static_cast<Position>(cycles), kMostCycles);
}

}  // namespace

Profile::Profile(const Origin& origin, const Scaled& z, Season season, Averaging averaging,
                 Profile* shorter)
    : z_(z),
      end_(origin.end),
      season_(season),
      whole_(season.whole()),
      length_(season.length()),
      cycles_(cycles_for(averaging)),
      averaging_(averaging),
      shorter_(shorter),
      kappa_(averaging.proportional ? origin.series.kappa : 0) {
  const Position spare = std::min(end_ - z.first() - length_, 2 * length_);
  if (!season.exists() || spare <= 0) return;
  const double rise = z.mean(end_ - length_, end_) - z.mean(end_ - length_ - spare, end_ - spare);
  slope_ = rise / (static_cast<double>(spare) + (0.1 * season.period));
  if (whole_ && length_ <= kLongestTabulated) known_.assign(length_, kMissing);

  const Position places = std::min(length_, kSampledPlaces);
  std::array<double, kSampledPlaces> own{}, base{};
  std::array<Position, kSampledPlaces> at_place{};
  double signal = 0, noise = 0, repeated = 0, concentration = 0;
  for (Position i = 0; i < places; ++i) {
    // Stepping by one more than the quotient visits different places of a shorter season too.
    const Position t =
        end_ - 1 - ((i * ((length_ / places) + (length_ > places ? 1 : 0))) % length_);
    const Estimate found = estimate(t - (averaging.width / 2), averaging.width);
    at_place[i] = t;
    own[i] = found.mean;
    base[i] = shorter != nullptr ? shorter->over(t - (averaging.width / 2), averaging.width) : 0;
    signal += (own[i] - base[i]) * (own[i] - base[i]);
    noise += found.variance;
    repeated += 1 - found.concentration;
    concentration += found.concentration;
  }
  // With hardly a place seen twice, noise and season cannot be told apart: half of each is assumed.
  constexpr double kPrior = 0.25;
  const double share = signal > 0 ? noise * concentration / signal : 1;
  shrinkage_ = std::clamp(1 - ((share + (kPrior / 2)) / (repeated + kPrior)), 0.0, 1.0);
  if (repeated > 1) shrinkage_ = std::clamp(1 - (share / repeated), 0.0, 1.0);
  for (Position i = 0; i < places && !known_.empty() && averaging.width == 1; ++i) {
    known_[at_place[i] % length_] = shrunk(own[i], base[i]);
  }
}

// Calls visit(deviation, size) for each cycle, the latest first. The deviation is from the centred
// moving average of one cycle, continued along the last slope where it runs out.
template <class Visit>
void Profile::for_cycles(Position start, Position count, const Visit& visit) const {
  const Position first = z_.first(), centre = start + (count / 2);
  const Position nearest = season_.cycles_back(centre, end_), half = (length_ / 2) - (count / 2);
  count = std::min(count, end_ - first);
  const double per_count = 1 / static_cast<double>(count),
               per_cycle = 1 / static_cast<double>(length_);
  const double half_step = length_ % 2 == 0 ? slope_ / 2 : 0;
  const auto at = [&](Position from, Position window, double beyond) {
    const double level = (z_.sum(window, window + length_) * per_cycle) + beyond;
    visit((z_.sum(from, from + count) * per_count) - level, std::max(1 + (kappa_ * level), 0.02));
  };
  // Between these, neither the values nor their moving average run out.
  const Position low = std::max(first, first + half),
                 high = std::min(end_ - count, end_ - length_ + half);
  const double multiples = season_.multiples();
  for (Position k = nearest; k < nearest + cycles_; ++k) {
    const Position lag = whole_ ? k * length_ : season_.lag(k, multiples);
    if (start - lag >= low && start - lag <= high) {
      at(start - lag, start - lag - half, half_step);
      continue;
    }
    if (centre - lag < first) return;
    const Position from = std::clamp(start - lag, first, end_ - count), wanted = from - half;
    const Position window = std::clamp(wanted, first, end_ - length_);
    at(from, window, half_step + (slope_ * static_cast<double>(wanted - window)));
  }
}

double Profile::average(Position start, Position count) const {
  if (averaging_.median) {
    SortedSample<kMedianCycles> sample;
    for_cycles(start, count, [&](double deviation, double size) { sample.add(deviation / size); });
    return sample.size() > 0 ? sample.median() : 0;
  }
  double weight = 1, sizes = 1e-300, sum = 0;
  for_cycles(start, count, [&](double deviation, double size) {
    sizes += weight * size;
    sum += weight * deviation;
    weight *= averaging_.memory;
  });
  return sum / sizes;
}

Profile::Estimate Profile::estimate(Position start, Position count) const {
  SortedSample<kMedianCycles> sample;
  double weight = 1, weights = 0, squared_weights = 0, sizes = 0, sum = 0, squares = 0;
  for_cycles(start, count, [&](double deviation, double size) {
    const double relative = kappa_ > 0 ? deviation / size : deviation;
    if (averaging_.median) sample.add(relative);
    weights += weight;
    squared_weights += weight * weight;
    sizes += weight * size;
    sum += weight * deviation;
    squares += weight * deviation * relative;
    weight *= averaging_.memory;
  });
  if (weights == 0) return {};
  const double mean = sum / sizes, variance = std::max((squares / sizes) - (mean * mean), 0.0);
  const double concentration = squared_weights / (weights * weights);
  if (!averaging_.median) return {mean, variance, concentration};
  // A median forgives a stray cycle, so its variance is taken from the middle half of them.
  const double range = sample.quantile(0.75) - sample.quantile(0.25);
  return {sample.median(), range * range, concentration};
}

double Profile::over(Position start, Position count) {
  if (count == 1) return at(start);
  const double base = shorter_ != nullptr ? shorter_->over(start, count) : 0;
  if (shrinkage_ == 0 || count % length_ == 0) return base;
  const Position width = std::max(count, averaging_.width);
  return shrunk(average(start - ((width - count) / 2), width), base);
}

double Profile::at(Position t) {
  if (!season_.exists()) return 0;
  double unsaved = kMissing;
  double& value = known_.empty() ? unsaved : known_[t % length_];
  if (!std::isnan(value)) return value;
  value = shorter_ != nullptr ? shorter_->at(t) : 0;
  if (shrinkage_ == 0) return value;
  const Position width = averaging_.width, start = t - (width / 2);
  const double base = width > 1 && shorter_ != nullptr ? shorter_->over(start, width) : value;
  return value += shrinkage_ * (average(start, width) - base);
}

Profile& Profiles::of(Transform transform, Season season, Averaging averaging, Profile* shorter) {
  const Key key{transform, season, averaging, shorter};
  for (size_t i = 0; i < keys_.size(); ++i) {
    if (keys_[i] == key) return profiles_[i];
  }
  keys_.push_back(key);
  return profiles_.emplace_back(origin_, origin_.series.on(transform), season, averaging, shorter);
}

double Profile::dispersion(Position t) const {
  const bool carried = season_.exists() && end_ - z_.first() > length_;
  return carried ? std::sqrt(estimate(t, 1).variance) : 0;
}

}  // namespace lagwise::forecast
