// Each lane tries one ratio q = var(η) / var(ε).
#include "lagwise/explore/wandering.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "lagwise/simd/lanes.hpp"

namespace lagwise::kernel {
namespace {

constexpr double kHighestRatio = 8;  // each next one is half as large

// Sums of products of the standardised errors in predicting the values and the times.
struct Squares {
  Vec values{0.0}, mixed{0.0}, times{0.0};

  Squares operator+(const Squares& other) const {
    return {values + other.values, mixed + other.mixed, times + other.times};
  }
};

// Kalman's filter for the level, from the equation y[t] - φ y[t - 1] = (1 - φ) level[t - 1] + η +
// ε. The times pass through the same gains, so that the slope can be solved for afterwards.
struct Filter {
  Vec level, clock, variance;
  Squares squares;

  static Filter starting_at(Samples samples, size_t t, double phi) {
    return {Vec(samples.value[t]), Vec(samples.time[t]), Vec(1 / (1 - (phi * phi))), {}};
  }

  // Returns the variance of the prediction.
  Vec step(Samples samples, size_t t, double phi, Vec ratio) {
    const double share = 1 - phi;
    const Vec spread = (share * share * variance) + (ratio + 1.0), weight = 1.0 / spread;
    const Vec covariance = (share * variance) + ratio, gain = covariance * weight;
    const Vec error = (samples.value[t] - (phi * samples.value[t - 1])) - (share * level);
    const Vec delay = (samples.time[t] - (phi * samples.time[t - 1])) - (share * clock);
    squares =
        squares + Squares{error * error * weight, error * delay * weight, delay * delay * weight};
    level += gain * error;
    clock += gain * delay;
    variance += ratio - (gain * covariance);
    return spread;
  }

  void take(const Filter& other, Vec::batch_bool_type where) {
    const auto pick = [&](Vec& mine, Vec theirs) { mine = xsimd::select(where, theirs, mine); };
    pick(level, other.level);
    pick(clock, other.clock);
    pick(variance, other.variance);
    pick(squares.values, other.squares.values);
    pick(squares.mixed, other.squares.mixed);
    pick(squares.times, other.squares.times);
  }
};

class Choice {
 public:
  Choice(Samples samples, std::span<const size_t> starts, double phi, Prices prices, Vec ratio)
      : samples_(samples), starts_(starts), phi_(phi), prices_(prices), ratio_(ratio) {}

  // Goes through the candidates in time order. Each is judged with the earlier ones as they were
  // decided and the later ones all present. `kept` gets a 1 or a 0 for each.
  Vec run(std::vector<Vec>& kept) const {
    const size_t count = starts_.size();
    std::vector<Filter> fresh;
    for (size_t i = 0; i <= count; ++i) {
      const size_t start = i > 0 ? starts_[i - 1] : 0;
      fresh.push_back(advanced(Filter::starting_at(samples_, start, phi_), start + 1, end_of(i)));
    }
    std::vector<Squares> after(count + 1);
    for (size_t i = count; i > 0; --i) after[i - 1] = after[i] + fresh[i].squares;
    Filter filter = fresh[0];
    Vec paid(0.0);
    for (size_t i = 1; i <= count; ++i) {
      fresh[i].squares = fresh[i].squares + filter.squares;
      filter = advanced(filter, starts_[i - 1], end_of(i));
      const Vec gain = deviance(filter.squares + after[i]) - deviance(fresh[i].squares + after[i]);
      filter.take(fresh[i], gain > prices_.step);
      kept.push_back(xsimd::select(gain > prices_.step, Vec(1.0), Vec(0.0)));
      paid += kept.back() * prices_.step;
    }
    return deviance(filter.squares) + log_determinant() + paid;
  }

 private:
  size_t end_of(size_t i) const { return i < starts_.size() ? starts_[i] : samples_.size(); }

  Filter advanced(Filter filter, size_t begin, size_t end) const {
    for (size_t t = begin; t < end; ++t) filter.step(samples_, t, phi_, ratio_);
    return filter;
  }

  Vec deviance(const Squares& squares) const {
    const auto n = static_cast<double>(samples_.size() - 1);
    const auto of = [&](Vec sum) { return n * xsimd::log((sum / n) + kRoundingSquare); };
    const Vec sloped = squares.values - (squares.mixed * squares.mixed / squares.times);
    return xsimd::min(of(squares.values),
                      of(xsimd::max(sloped, 1e-14 * squares.values)) + prices_.slope);
  }

  Vec log_determinant() const {
    Filter filter = Filter::starting_at(samples_, 0, phi_);
    Vec sum(0.0), product(1.0);
    for (size_t t = 1; t < samples_.size(); ++t) {
      product *= filter.step(samples_, t, phi_, ratio_);
      if (t % 128 == 0) sum += xsimd::log(std::exchange(product, Vec(1.0)));
    }
    return sum + xsimd::log(product);
  }

  Samples samples_;
  std::span<const size_t> starts_;
  double phi_;
  Prices prices_;
  Vec ratio_;
};

}  // namespace

template <Isa>
ChosenSteps choose_steps(Samples samples, std::span<const size_t> candidates, double phi,
                         Prices prices) {
  // Below 1/n², a drift is as good as none.
  const auto n = static_cast<double>(samples.size());
  const auto ratios = static_cast<size_t>(std::log2(kHighestRatio * n * n)) + 2;
  ChosenSteps best;
  for (size_t first = 0; first < ratios; first += kLanes) {
    const Vec ratio = kHighestRatio * xsimd::exp2(-lane_numbers() - static_cast<double>(first));
    std::vector<Vec> kept;
    const Vec deviance = Choice(samples, candidates, phi, prices, ratio).run(kept);
    for (size_t lane = 0; lane < kLanes && first + lane < ratios; ++lane) {
      if (!(deviance.get(lane) < best.deviance)) continue;
      best = {deviance.get(lane), {}};
      for (size_t i = 0; i < kept.size(); ++i) {
        if (kept[i].get(lane) > 0) best.positions.push_back(candidates[i]);
      }
    }
  }
  return best;
}

template ChosenSteps choose_steps<kTarget>(Samples, std::span<const size_t>, double, Prices);

}  // namespace lagwise::kernel
