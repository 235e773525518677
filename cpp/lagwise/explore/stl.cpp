#include "lagwise/explore/stl.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lagwise/explore/differences.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

size_t odd_from(double least) { return static_cast<size_t>(std::ceil(least)) | 1U; }

// A phase that was never observed takes the line between its neighbours.
void bridge_gaps(Output x) {
  size_t known = x.size();
  for (size_t t = 0; t < x.size(); ++t) {
    if (std::isnan(x[t])) continue;
    if (known == x.size()) {
      std::ranges::fill(x.first(t), x[t]);
    } else {
      bridge(x, known, t);
    }
    known = t;
  }
  for (size_t t = known + 1; t < x.size(); ++t) x[t] = x[known];
}

// The line whose slope is the mean change over one season, which no fixed season can tilt.
Line seasonal_drift(Input y, const Summary& summary, size_t period) {
  const Summary changes = summarise(difference(y, {0, 1, period}));
  const double slope = changes.scale.mean() / summary.scale.unit / static_cast<double>(period);
  return {-slope * static_cast<double>(y.size() - 1) / 2, slope};
}

class Stl {
 public:
  Stl(Input y, const StlSettings& settings, Output trend, Output seasonal)
      : y_(y),
        settings_(settings),
        trend_(trend),
        seasonal_(seasonal),
        cycles_(y.size() + (2 * settings.period)),
        work_(cycles_.size()),
        phase_((y.size() / settings.period) + 3) {}

  void run() {
    std::ranges::fill(trend_, 0.0);
    for (size_t round = 0; round <= settings_.reweightings; ++round) {
      if (round > 0) reweigh();
      for (size_t pass = 0; pass < settings_.passes; ++pass) {
        smooth_phases();
        remove_low_frequencies();
        smooth_trend();
      }
    }
  }

 private:
  Input without(Input part) {
    for (size_t t = 0; t < y_.size(); ++t) work_[t] = y_[t] - part[t];
    return Input(work_).first(y_.size());
  }

  // Smooths the detrended values of each phase, and extends them by one season at each end.
  void smooth_phases() {
    const Input detrended = without(trend_);
    const size_t period = settings_.period;
    bool complete = true;
    for (size_t phase = 0; phase < period; ++phase) {
      const size_t length = (cycles_.size() - phase + period - 1) / period;
      points_.assign(detrended, weights_, phase, period);
      loess(points_, settings_.seasonal, -1, Output(phase_).first(length));
      for (size_t i = 0; i < length; ++i) cycles_[phase + (i * period)] = phase_[i];
      complete = complete && points_.count > 0;
    }
    if (!complete) bridge_gaps(cycles_);
  }

  // Whatever moves slowly in the smoothed phases belongs to the trend.
  void remove_low_frequencies() {
    const size_t n = y_.size(), period = settings_.period;
    const Output work = work_;
    moving_average(cycles_, period, work.first(n + period + 1));
    moving_average(work, period, work.first(n + 2));
    moving_average(work, 3, work.first(n));
    points_.assign(work.first(n), {});
    loess(points_, {odd_from(static_cast<double>(period) + 1)}, 0, seasonal_);
    for (size_t t = 0; t < n; ++t) seasonal_[t] = cycles_[t + period] - seasonal_[t];
  }

  // The narrowest window that keeps the trend from competing with the season.
  void smooth_trend() {
    const double width = 1.5 * static_cast<double>(settings_.period) /
                         (1 - (1.5 / static_cast<double>(settings_.seasonal.window)));
    points_.assign(without(seasonal_), weights_);
    loess(points_, {odd_from(width)}, 0, trend_);
  }

  // Tukey's biweight of the remainder over six times its median size.
  void reweigh() {
    weights_.resize(y_.size());
    size_t count = 0;
    for (size_t t = 0; t < y_.size(); ++t) {
      weights_[t] = std::abs(y_[t] - trend_[t] - seasonal_[t]);
      if (!std::isnan(weights_[t])) work_[count++] = weights_[t];
    }
    const Output sizes = Output(work_).first(count);
    std::ranges::nth_element(sizes, sizes.begin() + static_cast<std::ptrdiff_t>(count / 2));
    const double lower = std::ranges::max(sizes.first((count + 1) / 2));
    const double limit = std::max(3 * (lower + sizes[count / 2]), 1e-12);
    for (double& weight : weights_) {
      const double inner = std::max(1 - (weight * weight / (limit * limit)), 0.0);
      weight = inner * inner;
    }
  }

  Input y_;
  StlSettings settings_;
  Output trend_;
  Output seasonal_;
  std::vector<double> cycles_, work_, phase_, weights_;
  Observations points_;
};

}  // namespace

void stl(Input y, std::span<const StlSettings> settings, Output trend, Table<double> seasonals) {
  const Summary summary = summarise(y);
  require(summary.count > 0 && !settings.empty(), "nothing to decompose");
  // The line comes out first: a start from zero would leak some of it into the season.
  const Line line = seasonal_drift(y, summary, settings.back().period);
  std::vector<double> rest = residuals(y, summary, line);
  for (size_t round = 0; round < std::min<size_t>(settings.size(), 2); ++round) {
    for (size_t i = 0; i < settings.size(); ++i) {
      require(settings[i].period >= 2 && settings[i].period <= y.size(), "the period must fit");
      const Output seasonal = seasonals[i];
      for (size_t t = 0; round > 0 && t < y.size(); ++t) rest[t] += seasonal[t];
      Stl(rest, settings[i], trend, seasonal).run();
      for (size_t t = 0; t < y.size(); ++t) rest[t] -= seasonal[t];
    }
  }
  const double unit = summary.scale.unit, mean = summary.scale.mean();
  for (size_t t = 0; t < y.size(); ++t) trend[t] = mean + ((trend[t] + line(t)) * unit);
  for (size_t i = 0; i < settings.size(); ++i) {
    for (double& value : seasonals[i]) value *= unit;
  }
}

void moving_average(Input x, size_t width, Output out) {
  // Summing distances from the first value keeps a large level from costing digits.
  const double origin = x[0], share = 1 / static_cast<double>(width);
  double sum = 0;
  for (size_t t = 0; t < width; ++t) sum += x[t] - origin;
  for (size_t t = 0; t + 1 < out.size(); ++t) {
    const double change = x[t + width] - x[t];
    out[t] = origin + (sum * share);
    sum += change;
  }
  out.back() = origin + (sum * share);
}

}  // namespace lagwise
