#include "lagwise/arima/design.hpp"

#include <cmath>

#include "lagwise/arima/columns.hpp"
#include "lagwise/arima/diffuse.hpp"
#include "lagwise/explore/differences.hpp"

namespace lagwise {
namespace {

using Column = std::vector<double>;
constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();

double largest(const Column& x) {
  double most = 0;
  for (const double value : x) most = std::abs(value) > most ? std::abs(value) : most;
  return most;
}

// Scales x to length 1 without overflow, and returns the length that it had.
double normalize(Column& x) {
  const double most = largest(x);
  if (!(most > 1e-290)) return 0;
  const double shrink = 1 / most;
  for (double& value : x) value *= shrink;
  const double length = std::sqrt(dot(x, x)), stretch = 1 / length;
  for (double& value : x) value *= stretch;
  return most * length;
}

// Repeats the last season's change where there is one, and draws a straight line elsewhere.
void fill_gaps(Column& x, const Column& levels, const Order& order) {
  for (size_t t = 1, next = 0; t < x.size(); ++t) {
    if (!std::isnan(levels[t])) continue;
    if (order.D > 0 && t > order.s) {
      x[t] = x[t - 1] + (x[t - order.s] - x[t - order.s - 1]);
      continue;
    }
    next = std::max(next, t);
    while (std::isnan(levels[next])) ++next;
    x[t] = x[t - 1] + ((x[next] - x[t - 1]) / static_cast<double>(next - t + 1));
  }
}

}  // namespace

std::pair<Route, double> cheaper_route(double rank, double level_rank, double gaps) {
  // On average half of the pulses have begun.
  const double pulses = (rank * (2 + (gaps / 2))) + (gaps * gaps / 4);
  const double covariance = level_rank * ((level_rank / 2) + 6);
  return {pulses <= covariance ? Route::pulses : Route::covariance, std::min(pulses, covariance)};
}

Input trimmed(Input y) {
  while (!y.empty() && std::isnan(y.front())) y = y.subspan(1);
  while (!y.empty() && std::isnan(y.back())) y = y.first(y.size() - 1);
  return y;
}

Design::Design(Input y, Table<const double> x, const Order& order, BoxCox scale, Route gaps_route,
               const std::vector<bool>& skip, Input beta)
    : route(gaps_route), held(beta.begin(), beta.end()) {
  const auto first = static_cast<size_t>(trimmed(y).data() - y.data());
  y = trimmed(y);
  if (y.size() <= order.lost()) return;
  const double level = scale.fixed_level(order);
  levels.resize(y.size());
  std::ranges::transform(y, levels.begin(), [&](double value) { return scale(value) - level; });
  if (!std::ranges::equal(y, levels,
                          [](double a, double z) { return std::isnan(a) || std::isfinite(z); })) {
    return;
  }
  n = y.size() - order.lost();
  const std::vector<size_t> gaps = account_for_gaps(y, order, scale);
  const double root_n = std::sqrt(static_cast<double>(n));
  resolution = std::max(kRounding * largest(levels), 1e-290);
  if (!held.empty() && order.lost() == 0) held[0] += scale.origin();
  subtract_held(x.slice(first, y.size()), order);

  std::vector<Column> basis;
  for (size_t j = order.constant ? 0 : 1; j <= x.columns; ++j) {
    if (skip[j] || (!held.empty() && !std::isnan(held[j]))) continue;
    Column column(y.size());
    for (size_t t = 0; t < y.size(); ++t) {
      column[t] = std::isnan(y[t]) ? 0.0 : j == 0 ? order.trend(t) : x[first + t][j - 1];
    }
    const double noise = 16 * kRounding * largest(column) * root_n;
    column = differences(std::move(column), order);
    Column weights = project_out(basis, column);
    const double length = normalize(column);
    if (length <= noise + (1e-12 * largest(weights))) continue;
    weights.push_back(length);
    triangle_.push_back(std::move(weights));
    basis.push_back(std::move(column));
    kept.push_back(j);
  }

  Column residual = differences(levels, order);
  least_squares = project_out(basis, residual);
  unit = normalize(residual) / root_n;
  exact = unit <= 4 * resolution;

  width = 1 + basis.size() + (route == Route::pulses ? gaps.size() : 0);
  columns.resize(n * width);
  for (size_t t = 0; t < n; ++t) {
    columns[t * width] = residual[t] * root_n;
    for (size_t j = 0; j < basis.size(); ++j) columns[(t * width) + 1 + j] = basis[j][t];
  }
  if (route == Route::pulses) add_pulses(gaps, order);
}

// Counts the observations that carry information, and returns the gaps that they determine.
std::vector<size_t> Design::account_for_gaps(Input y, const Order& order, BoxCox scale) {
  Diffuse diffuse(order, y.first(order.lost()));
  std::vector<size_t> gaps;
  for (size_t t = 0; t < y.size(); ++t) {
    if (std::isnan(y[t])) gaps.push_back(t);
    if (t < order.lost()) continue;
    const bool settled = diffuse.unknowns().empty();
    if (!std::isnan(y[t])) {
      if (!settled && diffuse.touches_current()) {
        diffuse.fix();
      } else {
        ++nobs;
        log_jacobian += scale.log_slope(y[t], levels[t]);
      }
    }
    if (!settled) diffuse.advance();
  }
  gaps_ = gaps.size();
  if (gaps_ > 0) {
    for (const double w : difference(y, {order.d, order.D, order.s})) {
      complete.push_back(!std::isnan(w));
    }
  }
  for (const auto& unknown : diffuse.unknowns()) std::erase(gaps, unknown.gap);
  return gaps;
}

void Design::subtract_held(Table<const double> x, const Order& order) {
  for (size_t j = 0; j < held.size(); ++j) {
    for (size_t t = 0; !std::isnan(held[j]) && t < levels.size(); ++t) {
      levels[t] -= held[j] * (j == 0 ? order.trend(t) : x[t][j - 1]);
    }
  }
}

Column Design::differences(Column column, const Order& order) const {
  if (gaps_ > 0) fill_gaps(column, levels, order);
  return difference(column, {order.d, order.D, order.s});
}

void Design::add_pulses(const std::vector<size_t>& gaps, const Order& order) {
  if (gaps.empty()) return;
  Terms<double> delta = differencing_terms(order);
  delta.push_back({-1.0, 0});
  for (const size_t gap : gaps) {
    const size_t column = 1 + kept.size() + pulse_starts.size();
    pulse_starts.push_back(std::max(gap, order.lost()) - order.lost());
    for (const auto& [weight, lag] : delta) {
      const size_t t = gap + lag;
      if (t >= order.lost() && t < levels.size()) {
        columns[((t - order.lost()) * width) + column] = -weight;
      }
    }
  }
}

void Design::from_basis(Output weights) const {
  for (size_t j = kept.size(); j-- > 0;) {
    weights[j] /= triangle_[j][j];
    for (size_t i = 0; i < j; ++i) weights[i] -= triangle_[j][i] * weights[j];
  }
}

}  // namespace lagwise
