#include "lagwise/forecast/outliers.hpp"

#include <functional>
#include <iterator>

#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {
namespace {

constexpr Position kLongestRun = 3;
constexpr Position kFewestValues = 8;
// Multiples of the 80% quantile of the residuals: 5.5 is seven standard deviations of a normal.
constexpr double kFar = 5.5;
// Beyond this multiple a value is an outlier however many are like it, as a code for "unknown" is.
constexpr double kAbsurd = 200;
// Otherwise it must be twice the size of the fifth largest peak, or of the top 1% of a long series.
constexpr size_t kFewPeaks = 5;
// It must also be this many times the median change nearby, since noise grows with the level.
constexpr double kLocallyFar = 5;
// Thresholds come from this many last values.
constexpr Position kSample = 1000;
// A jump back to the level of this many last values ends an interruption, and is no outlier.
constexpr Position kRemembered = 60;
// Differences of standardised values below this are rounding.
constexpr double kRounding = 1e-9;

using Values = std::vector<double>;

// Each value less the median of the four nearest at its place in other cycles.
Values seasonal_differences(Input y, const Season& season) {
  const Position n = std::ssize(y);
  const std::array<Position, 4> lags{season.lag(1), season.lag(2), season.lag(3), season.lag(4)};
  Values differences(y.size());
  for (Position t = 0; t < n; ++t) {
    SortedSample<4> others;
    for (const Position lag : lags) {
      if (t >= lag && !others.full()) others.add(y[t - lag]);
      if (t + lag < n && !others.full()) others.add(y[t + lag]);
    }
    differences[t] = others.size() > 0 ? y[t] - others.median() : kMissing;
  }
  return differences;
}

// The size that a residual must pass. Residuals of exactly zero, as in sparse sales, say nothing.
double threshold(const Values& residuals) {
  const Position n = std::ssize(residuals), first = std::max<Position>(n - kSample, 0);
  Values sizes, peaks;
  Position last_peak = -n;
  for (Position t = first; t < n; ++t) {
    const double size = std::abs(residuals[t]);
    if (!(size > kRounding)) continue;
    sizes.push_back(size);
    if (t - last_peak > kLongestRun + 1) {
      peaks.push_back(0);
      last_peak = t;
    }
    peaks.back() = std::max(peaks.back(), size);
  }
  if (sizes.size() < 2) return kRounding;
  const size_t m = sizes.size(), above = std::clamp<size_t>(m / 2, 1, std::max<size_t>(m / 5, 3));
  const double usual = order_statistic(sizes, m - 1 - above);
  const size_t rank = std::max(kFewPeaks, m / 100);
  const double peak = peaks.size() >= rank ? order_statistic(peaks, peaks.size() - rank) : 0;
  return std::clamp(2 * peak, kFar * usual, kAbsurd * usual);
}

// The median size of the changes that end at positions `first` to `stop`, of up to 16.
double usual_change(const Values& x, Position first, Position stop) {
  SortedSample<16> changes;
  for (Position t = std::max<Position>(first, 1); t < std::min(stop, std::ssize(x)); ++t) {
    if (!std::isnan(x[t] - x[t - 1])) changes.add(std::abs(x[t] - x[t - 1]));
  }
  return changes.size() > 0 ? changes[(changes.size() - 1) / 2] : 0;
}

using Triple = std::array<double, kLongestRun>;

Triple sorted(const Triple& v) {
  const double low = std::min(v[0], v[1]), high = std::max(v[0], v[1]);
  return {std::min(low, v[2]), std::max(low, std::min(high, v[2])), std::max(high, v[2])};
}

// The third and fourth of six values. Pairing each of one triple with its opposite in the other
// parts the lower half from the upper (Batcher).
std::pair<double, double> middle_two(const Triple& first, const Triple& second) {
  const Triple a = sorted(first), b = sorted(second);
  return {std::max(std::max(std::min(a[0], b[2]), std::min(a[1], b[1])), std::min(a[2], b[0])),
          std::min(std::min(std::max(a[0], b[2]), std::max(a[1], b[1])), std::max(a[2], b[0]))};
}

// A series as it is, or less one season. An outlier stands out in every view.
struct View {
  explicit View(Values values) : x(std::move(values)), excess(x.size()) {
    const Position n = std::ssize(x);
    Values residuals(x.size()), changes(x.size());
    for (Position t = 1; t < n; ++t) changes[t] = x[t] - x[t - 1];
    const auto judge = [&](Position t, Position reach, const Triple& before, const Triple& after) {
      const auto [lower, upper] = middle_two(before, after);
      if (reach > 1) residuals[t] = x[t] - ((lower + upper) / 2);
      // The residual from the running median, which is zero on both sides of a step.
      excess[t] = x[t] - std::min(std::max(x[t], lower), upper);
      if (std::isnan(x[t - reach] + x[t] + x[t + reach])) excess[t] = residuals[t] = kMissing;
    };
    for (Position t = 3; t < n - 3; ++t) {
      judge(t, 3, {x[t - 3], x[t - 2], x[t - 1]}, {x[t + 1], x[t + 2], x[t + 3]});
    }
    // Near the ends, infinities on both sides stand in for the absent neighbours.
    for (const Position t : {Position{2}, n - 3}) {
      judge(t, 2, {-kInfinity, x[t - 2], x[t - 1]}, {x[t + 1], x[t + 2], kInfinity});
    }
    for (const Position t : {Position{1}, n - 2}) {
      judge(t, 1, {-kInfinity, -kInfinity, x[t - 1]}, {x[t + 1], kInfinity, kInfinity});
    }
    far = threshold(residuals);
    SortedSample<32> steps;
    for (Position t = n - 1; t > 0 && !steps.full(); --t) {
      if (!std::isnan(changes[t])) steps.add(changes[t]);
    }
    for (double& change : changes) change -= steps.size() > 0 ? steps.median() : 0;
    jump = threshold(changes);
  }

  // How far position t lies from the course of the values up to `base`.
  double departure(Position base, Position t) const {
    SortedSample<5> steps;
    for (Position s = base; s > 0 && !steps.full(); --s) steps.add(x[s] - x[s - 1]);
    return x[t] - x[base] - (static_cast<double>(t - base) * steps.median());
  }

  // Whether position t lies much nearer than `base` to the median of the values before.
  bool returns(Position base, Position t) const {
    Values before;
    for (Position s = std::max<Position>(base - kRemembered, 0); s <= base; ++s) {
      if (!std::isnan(x[s])) before.push_back(x[s]);
    }
    if (before.empty()) return true;
    const double usual = median(before);
    return !(std::abs(x[t] - usual) > std::abs(x[base] - usual) / 2);
  }

  Values x, excess;
  double far, jump;
};

// Near the end there are too few later values for a running median, so a run is judged by its jump
// from the values before it. A view that lacks these values does not object.
void mark_last_runs(const std::vector<View>& views, std::vector<bool>& marked) {
  const Position n = std::ssize(marked);
  double jump = kInfinity;
  for (const View& view : views) jump = std::min(jump, view.jump);
  const auto direction = [&](Position base, Position t) {
    double away = kInfinity, usual = kInfinity;
    for (const View& view : views) {
      away = std::min(away, std::abs(view.departure(base, t)));
      usual = std::min(usual, usual_change(view.x, base - 6, base + 1));
    }
    return away > std::max(jump, kLocallyFar * usual)
               ? std::copysign(1.0, views[0].departure(base, t))
               : 0;
  };
  for (Position start = std::max(n - kLongestRun - 2, kLongestRun + 1); start < n; ++start) {
    Position base = start - 1, stop = start;
    while (base > 1 && marked[base]) --base;
    const double side = direction(base, start);
    const auto returns = [&](const View& view) { return view.returns(base, start); };
    if (side != 0 && std::ranges::all_of(views, returns)) continue;
    while (side != 0 && stop < n && direction(base, stop) == side) ++stop;
    if (stop - start > kLongestRun) return;
    std::fill(marked.begin() + start, marked.begin() + stop, true);
  }
}

// Marks values that lie five ranges beyond the middle 98%, unless the series has stayed there.
void mark_far_runs(Input y, std::vector<bool>& marked) {
  const size_t n = y.size(), stride = (n / 2000) + 1;
  Values sample;
  for (size_t t = 0; t < n; t += stride) sample.push_back(y[t]);
  const size_t tail = sample.size() / 100;
  const double low = order_statistic(sample, tail);
  const double high = order_statistic(sample, sample.size() - 1 - tail);
  if (high - low < kRounding) return;
  bool returned = false;
  for (size_t t = n; t-- > 0;) {
    const bool far = std::max(low - y[t], y[t] - high) > 5 * (high - low);
    if (far && returned) marked[t] = true;
    returned |= !far;
  }
}

}  // namespace

std::vector<Position> find_outliers(Input y, const Seasons& seasons) {
  const Position n = std::ssize(y);
  if (n < kFewestValues) return {};
  std::vector<View> views{View({y.begin(), y.end()})};
  // With few values in two cycles, a seasonal view has no threshold to speak of.
  const Seasons seen = seasons.within(n - kFewestValues);
  if (seen.first.exists()) views.emplace_back(seasonal_differences(y, seen.first));
  if (seen.second != seen.first) views.emplace_back(seasonal_differences(y, seen.second));
  double far = kInfinity;
  for (const View& view : views) far = std::min(far, view.far);

  std::vector<bool> marked(y.size());
  for (Position t = 0; t < n; ++t) {
    double size = kInfinity, usual = kInfinity;
    for (const View& view : views) size = std::min(size, std::abs(view.excess[t]));
    if (size <= far) continue;
    for (const View& view : views) usual = std::min(usual, usual_change(view.x, t - 7, t + 9));
    marked[t] = size > kLocallyFar * usual;
  }
  for (int end = 0; end < 2; ++end) {
    mark_last_runs(views, marked);
    for (View& view : views) std::ranges::reverse(view.x);
    std::reverse(marked.begin(), marked.end());
  }
  mark_far_runs(y, marked);

  std::vector<Position> positions;
  for (Position t = 0; t < n; ++t) {
    if (marked[t]) positions.push_back(t);
  }
  return 2 * std::ssize(positions) < n ? positions : std::vector<Position>();
}

}  // namespace lagwise::forecast
