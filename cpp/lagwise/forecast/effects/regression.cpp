// A regression on columns that are chosen one by one, with coefficients that change through the
// day.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lagwise/forecast/cholesky.hpp"
#include "lagwise/forecast/effects/selection.hpp"
#include "lagwise/forecast/order_statistics.hpp"
#include "lagwise/forecast/series.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise::forecast {
namespace {

using Values = std::vector<double>;

// The day is cut into at most so many parts, each with its own coefficients. These are drawn
// towards the common ones as if by so many days.
constexpr Position kParts = 24;
constexpr double kPriorDays = 12;
// The days of the month are screened on so many lanes.
constexpr Position kScreenedLanes = 4;

// XᵀX and Xᵀy.
struct NormalEquations {
  explicit NormalEquations(size_t p) : gram(p * p), products(p) {}

  void add(const NormalEquations& other, double weight) {
    for (size_t i = 0; i < gram.size(); ++i) gram[i] += weight * other.gram[i];
    for (size_t i = 0; i < products.size(); ++i) products[i] += weight * other.products[i];
  }
  Table<double> matrix() { return {gram.data(), products.size(), products.size()}; }
  // Leaves the coefficients in `products`.
  void solve() {
    for (size_t i = 0; i < products.size(); ++i) matrix()[i][i] *= 1 + 1e-9;
    solve_positive(matrix(), products);
  }

  Values gram, products;
};

NormalEquations equations_of(const Problem& problem, const Selection& chosen,
                             std::span<const Position> lanes) {
  const Values weights = problem.weights(lanes), y = problem.response(lanes, weights);
  NormalEquations equations(chosen.columns.size());
  std::vector<Values> x;
  for (size_t i = 0; i < chosen.columns.size(); ++i) {
    x.push_back(problem.partialled(chosen.columns[i], lanes, weights));
    equations.products[i] = dot(x[i], y);
    for (size_t j = 0; j <= i; ++j) equations.matrix()[i][j] = dot(x[i], x[j]);
    equations.matrix()[i][i] *= 1 + chosen.ridges[i];
  }
  return equations;
}

// The solved equations of each part of the day, which borrows from its neighbours and from all.
std::vector<NormalEquations> fit_parts(const Problem& problem, const Selection& chosen) {
  const Position parts = std::min(problem.lanes.count, kParts);
  std::vector<NormalEquations> own;
  NormalEquations common(chosen.columns.size());
  for (Position i = 0; i < parts; ++i) {
    common.add(own.emplace_back(equations_of(problem, chosen, problem.part(i, parts))), 1);
  }
  std::vector<NormalEquations> fits = own;
  const double days = std::min(static_cast<double>(problem.lane(0).rows.size() + 1), kHalfLife);
  for (Position i = 0; i < parts; ++i) {
    if (parts > 1) {
      fits[i].add(own[(i + 1) % parts], 0.4);
      fits[i].add(own[(i + parts - 1) % parts], 0.4);
      fits[i].add(common, kPriorDays / days / static_cast<double>(parts));
    }
    fits[i].solve();
  }
  return fits;
}

// Selects again without the rows that the first choice leaves far off, such as an unflagged
// holiday.
Selection select_again(Problem& problem, Selection chosen, const std::vector<Column>& candidates) {
  if (problem.lanes.count > 1 || problem.lane(0).rows.size() < 30) return chosen;
  const std::array<Position, 1> lane{0};
  NormalEquations fit = equations_of(problem, chosen, lane);
  fit.solve();
  Values residuals = problem.response(lane);
  for (size_t j = 0; j < chosen.columns.size(); ++j) {
    const Values x = problem.partialled(chosen.columns[j], lane, {});
    for (size_t i = 0; i < x.size(); ++i) residuals[i] -= fit.products[j] * x[i];
  }
  for (double& residual : residuals) residual = std::abs(residual);
  Values sizes = residuals, y = problem.y;
  const double far = (3 * order_statistic(sizes, sizes.size() * 4 / 5)) + 1e-9;  // about four σ
  if (std::ranges::max(residuals) <= far) return chosen;
  for (size_t i = 0; i < residuals.size(); ++i) {
    if (residuals[i] > far) y[problem.lane(0).rows[i]] = kMissing;
  }
  Problem trimmed(std::move(y), problem.lanes);
  Selection again = select(trimmed, Candidates(trimmed, candidates));
  // A column that was chosen for a few rows which are now gone would lose its effect.
  for (const Column& column : chosen.columns) {
    if (column.name.empty() && std::ranges::none_of(again.columns, [&](const Column& c) {
          return c.source == column.source;
        }))
      return chosen;
  }
  again.variance = chosen.variance;
  problem = std::move(trimmed);
  return again;
}

// Writes the effects, which are in units of `unit`, or logarithms if that is zero.
void apply(const Problem& problem, const Selection& chosen, double unit, Effects& effects) {
  std::vector<NormalEquations> fits = fit_parts(problem, chosen);
  std::vector<Column> const& columns = chosen.columns;
  const Position n = effects.size(), count = problem.lanes.count, parts = std::ssize(fits);
  Values x(columns.size()), by_source(effects.used.size()), lowest = by_source, highest = by_source;
  std::vector<size_t> sources;
  for (const Column& column : columns) {
    if (std::ranges::count(sources, column.source) == 0) sources.push_back(column.source);
    if (!column.name.empty()) effects.patterns.push_back(column.name);
  }
  for (Position t = 0; t < effects.stop(); ++t) {
    NormalEquations& fit = fits[((((t % count) + 1) * parts) - 1) / count];
    for (const size_t source : sources) by_source[source] = 0;
    for (size_t j = 0; j < x.size(); ++j) {
      by_source[columns[j].source] += fit.products[j] * (x[j] = columns[j](t));
    }
    double spread = 0;
    if (t >= n) {
      // The level has absorbed the error of the recent effect, so what counts is the change from
      // it.
      for (size_t j = 0; j < x.size(); ++j) {
        for (Position back = 1; back <= 4; ++back)
          x[j] -= columns[j](std::max<Position>(n - (back * count) + ((t - n) % count), 0)) / 4;
      }
      solve_lower(fit.matrix(), x);
      spread = std::sqrt(chosen.variance * dot(x, x) / 2);
    }
    for (const size_t source : sources) {
      const double effect = by_source[source];
      if (unit > 0) {
        effects.shift(t, source, unit * effect, unit * std::exchange(spread, 0));
        continue;
      }
      // A proportional effect may be twice as large as any that was seen, but cannot explode.
      if (t < n) lowest[source] = std::min(lowest[source], effect);
      if (t < n) highest[source] = std::max(highest[source], effect);
      const double factor = std::exp(std::min(effect, (2 * highest[source]) - lowest[source]));
      effects.scale(t, source, factor, factor * std::min(std::exchange(spread, 0), 1.0));
    }
  }
}

// The series in units of its range, without the outliers that no regressor could explain.
Values without_outliers(const Drivers& drivers, const Seasons& seasons, const Effects& effects,
                        double& unit) {
  const std::array<double, 2> periods{seasons.first.period, seasons.second.period};
  const Series series(effects.adjusted, periods, {effects.nonnegative});
  const Table<const double> x = drivers.regressors;
  Values y = effects.adjusted, means(x.columns), variances(x.columns);
  for (size_t j = 0; j < x.columns && !series.outliers.empty(); ++j) {
    double count = 0;
    for (size_t t = 0; t < y.size(); ++t) {
      if (std::isnan(x[t][j])) continue;
      const double away = x[t][j] - means[j];
      means[j] += away / ++count;
      variances[j] += ((away * (x[t][j] - means[j])) - variances[j]) / count;
    }
  }
  for (const Position position : series.outliers) {
    const Position t = series.skipped + position;
    bool unusual = false;
    for (size_t j = 0; j < x.columns; ++j)
      unusual |= std::pow(x[t][j] - means[j], 2) > 4 * variances[j];
    if (!unusual) y[t] = kMissing;
  }
  unit = series.unit;
  for (double& value : y) value /= unit;
  return y;
}

Values profile_of(const Problem& problem) {
  const Lanes& lanes = problem.lanes;
  Values profile(lanes.count * lanes.season), y;
  double largest = 1e-300;
  for (Position lane = 0; lane < lanes.count; ++lane) {
    y.clear();
    for (const Position t : problem.lane(lane).rows) y.push_back(problem.y[t]);
    const Values means = problem.lane(lane).seasonal_means(y);
    const double mean =
        std::reduce(y.begin(), y.end()) / static_cast<double>(std::max<size_t>(y.size(), 1));
    for (size_t place = 0; place < means.size(); ++place) {
      const double deviation = means[place] == 0 ? 0 : means[place] - mean;
      profile[(place * lanes.count) + lane] = deviation;
      largest = std::max(largest, std::abs(deviation));
    }
  }
  for (double& value : profile) value /= largest;
  return profile;
}

std::vector<Residual> sampled_residuals(const Problem& problem) {
  std::vector<Residual> residuals;
  for (const Position first : problem.sampled(kScreenedLanes)) {
    const Position lane = first + (problem.lanes.count / kScreenedLanes / 2);
    const Values own = problem.response({&lane, 1});
    for (size_t i = 0; i < own.size(); ++i)
      residuals.push_back({problem.lane(lane).rows[i], own[i]});
  }
  return residuals;
}

}  // namespace

void find_regression(const Drivers& drivers, const Seasons& seasons, Effects& effects) {
  const bool dated = !drivers.days.empty(), fine = dated && drivers.span() <= 7;
  const bool months = fine && drivers.days[effects.size() - 1] - drivers.days[0] >= 85;
  const bool shares = dated && !fine && drivers.holidays.rows > 0;
  if (drivers.regressors.columns == 0 && !months && !shares) return;
  Lanes lanes(seasons);
  if (effects.size() < 14 * lanes.count) lanes = Lanes({});
  if (lanes.count == 1 && seasons.first.period > 12) lanes.season = seasons.first.length();

  const Problem given(effects.adjusted, lanes);
  Design design(lanes, effects.size(),
                drivers.regressors.columns > 0 ? profile_of(given) : Values());
  for (size_t j = 0; j < drivers.regressors.columns; ++j)
    design.add_regressor(drivers.regressors, j);
  if (months) design.add_days_of_month(drivers, sampled_residuals(given));
  if (shares) design.add_holiday_shares(drivers);
  if (design.columns().empty()) return;

  double unit = 1;
  Problem additive(without_outliers(drivers, seasons, effects, unit), lanes);
  Values logs = additive.y;
  const auto rows = static_cast<double>(additive.lane(0).rows.size());
  const Candidates candidates(additive, design.columns());
  Selection added = select(additive, candidates);
  // Within the day, each hour's own coefficients already follow its level.
  const bool positive = std::ranges::none_of(logs, [](double y) { return y <= 0; });
  if (effects.nonnegative && positive && lanes.count == 1) {
    double sum = 0;
    for (double& value : logs) sum += std::isnan(value) ? 0 : value = std::log(value);
    Problem proportional(std::move(logs), lanes);
    Selection scaled = select(proportional, candidates);
    const auto deviance = [rows](const Selection& s) {
      return (rows * std::log(s.variance)) + (6 * static_cast<double>(s.columns.size()));
    };
    if (deviance(scaled) + (2 * sum) < deviance(added)) {
      scaled = select_again(proportional, std::move(scaled), design.columns());
      if (!scaled.columns.empty()) apply(proportional, scaled, 0, effects);
      return;
    }
  }
  added = select_again(additive, std::move(added), design.columns());
  if (!added.columns.empty()) apply(additive, added, unit, effects);
}

}  // namespace lagwise::forecast
