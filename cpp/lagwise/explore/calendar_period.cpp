#include "lagwise/explore/calendar_period.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "lagwise/explore/lagged_regression.hpp"
#include "lagwise/explore/tails.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

struct CandidatePeriod {
  size_t period;
  double level;  // its share of the false alarms
};

constexpr std::array<CandidatePeriod, 10> kCandidates{{{2, 0.0005},
                                                       {3, 0.0005},
                                                       {4, 0.008},
                                                       {5, 0.001},
                                                       {6, 0.0005},
                                                       {7, 0.003},
                                                       {8, 0.0002},
                                                       {12, 0.008},
                                                       {24, 0.001},
                                                       {52, 0.001}}};
// Over more years than this, 52 weeks drift from the 52.18 of a year.
constexpr size_t kMostWeeks = 6 * size_t{52};
constexpr size_t kMostCycleLags = 12;

struct Fit {
  size_t period = 1;
  double squares = 0;
  double freedom = 0;

  // The log p-value of the improvement on a fit that this one contains.
  double against(const Fit& simpler) const {
    if (freedom < 3 || freedom >= simpler.freedom || simpler.squares == 0) return 0;
    return log_f_tail(squares / simpler.squares, simpler.freedom - freedom, freedom);
  }
};

class PhaseRegression {
 public:
  PhaseRegression(Input x, size_t lags)
      : x_(x),
        lags_(lags),
        trend_(x.size()),
        products_(x, lags_, {trend_.times}),
        runs_(observed_runs(x)) {}

  // Giving each phase its own mean takes s sᵀ / count from the cross-products, where s sums that
  // phase's rows.
  Fit fit(size_t period) const {
    const size_t width = products_.columns();
    std::vector<double> storage(period * width), counts(period);
    const Table<double> sums{storage.data(), period, width};
    for (const Input run : runs_) {
      const auto start = static_cast<size_t>(run.data() - x_.data());
      size_t phase = (start + lags_) % period;
      for (size_t t = start + lags_; t < start + run.size(); ++t) {
        for (size_t k = 0; k <= lags_; ++k) sums[phase][k] += x_[t - k];
        sums[phase].back() += trend_.times[t];
        ++counts[phase];
        phase = phase + 1 == period ? 0 : phase + 1;
      }
    }
    CrossProducts within = products_;
    double freedom = static_cast<double>(products_.rows()) - static_cast<double>(width - 1);
    for (size_t phase = 0; phase < period; ++phase) {
      if (counts[phase] == 0) continue;
      within.add(sums[phase], -1 / counts[phase]);
      --freedom;
    }
    std::vector<size_t> columns(width - 1);
    std::iota(columns.begin(), columns.end(), 1);
    const double squares = NestedFits(within, columns).residual_squares(columns.size());
    return {period, squares > 1e-10 * products_(0, 0) ? squares : 0, freedom};
  }

 private:
  Input x_;
  size_t lags_;
  TrendColumns trend_;
  CrossProducts products_;
  std::vector<Input> runs_;
};

}  // namespace

double season_log_pvalue(Input y, size_t period) {
  const Summary summary = summarise(y);
  if (period < 2 || summary.count < period + 2 || !summary.varies()) return 0;
  const std::vector<double> x = residuals(y, summary, fit_line(y, summary));
  // Two lags make a cycle, and more give it a shape. With period - 1 they would make any season.
  size_t lags = std::min(std::clamp<size_t>(summary.count / 30, 2, kMostCycleLags), period - 2);
  const std::vector<Input> runs = observed_runs(x);
  while (2 * complete_rows(runs, lags) < summary.count) --lags;
  const PhaseRegression regression(x, lags);
  return regression.fit(period).against(regression.fit(1));
}

size_t calendar_period(Input x) {
  const PhaseRegression regression(x, std::min<size_t>(1 + (x.size() / 30), 3));
  const Fit plain = regression.fit(1);
  std::array<Fit, kCandidates.size()> fits;
  Fit best = plain;
  double evidence = 0;
  for (size_t i = 0; i < fits.size(); ++i) {
    const auto [period, level] = kCandidates[i];
    if (2 * period > x.size() || (period == 52 && x.size() > kMostWeeks)) break;
    fits[i] = regression.fit(period);
    if (const double margin = std::log(level) - fits[i].against(plain); margin > evidence) {
      evidence = margin;
      best = fits[i];
    }
  }
  if (best.period == 1) return 0;
  // A strong harmonic can beat its own fundamental, which has more means to pay for. Periods 2, 3
  // and 6 are far more often harmonics of a year than seasons, so they give way more readily.
  for (size_t i = 0; i < fits.size(); ++i) {
    if (fits[i].period % best.period != 0) continue;
    const bool readily =
        6 % best.period == 0 && 12 % fits[i].period == 0 && fits[i].period % 4 == 0;
    if (fits[i].against(best) < std::log(readily ? 0.02 : kCandidates[i].level)) best = fits[i];
  }
  return best.period;
}

}  // namespace lagwise
