#include "lagwise/forecast/effects/selection.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "lagwise/simd/sums.hpp"

namespace lagwise::forecast {
namespace {

using Values = std::vector<double>;

constexpr size_t kMostColumns = 24;
// Columns are chosen on so many lanes. Times of day err together, so they count as fewer.
constexpr Position kSampledLanes = 6;
constexpr double kIndependentLanes = 2.5;
// The score statistic that a regressor needs, unless it is a flag or explains this share alone.
constexpr double kBroad = 7, kPlainToSee = 0.75;

// Whether a column's fit to the residuals rests on more than a few rows: White's score test, which
// unequal variances do not mislead.
bool broadly_supported(const Values& x, const Values& residuals) {
  double score = 0, variance = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    score += x[i] * residuals[i];
    variance += std::pow(x[i] * residuals[i], 2);
  }
  return score * score > variance * std::min(kBroad, static_cast<double>(x.size()) / 10);
}

}  // namespace

Candidates::Candidates(const Problem& problem, const std::vector<Column>& all) : columns(all) {
  const std::vector<Position> lanes = problem.sampled(kSampledLanes);
  const Values weights = problem.weights(lanes);
  for (const Column& column : all) x.push_back(problem.partialled(column, lanes, weights));
}

Selection select(const Problem& problem, const Candidates& from) {
  const auto& [candidates, x] = from;
  const std::vector<Position> lanes = problem.sampled(kSampledLanes);
  const Values weights = problem.weights(lanes), y = problem.response(lanes, weights);
  const size_t count = candidates.size();
  std::vector<Values> factor, basis;
  Values residuals = y;
  Values products(count), squares(count), full(count);
  for (size_t j = 0; j < count; ++j) {
    products[j] = dot(x[j], y);
    squares[j] = full[j] = dot(x[j], x[j]);
  }
  const auto rows = static_cast<double>(y.size()), total = dot(y, y);
  double left = total, freedom = 0;
  for (const Position lane : lanes) freedom += problem.lane(lane).degrees_of_freedom();
  if (rows >= 2.0 * static_cast<double>(problem.lanes.season))
    freedom -= static_cast<double>(problem.lanes.season);
  const double correlation =
      y.size() > 1 ? dot(Input(y).subspan(1), Input(y).first(y.size() - 1)) / total : 0;
  const double persistence = std::max(correlation, 0.0) / 2;
  Selection found;
  std::map<size_t, double> doubts;
  found.independent = std::min(kIndependentLanes / static_cast<double>(lanes.size()), 1.0) *
                      (1 - persistence) / (1 + persistence);
  while (found.columns.size() < kMostColumns && freedom > 2 && left > 1e-20 * rows) {
    size_t best = count;
    double margin = 0;
    for (size_t j = 0; j < count; ++j) {
      if (!(squares[j] > (1e-4 * full[j]) + 1e-12)) continue;
      const double gain = products[j] * products[j] / squares[j];
      const double evidence =
          -found.independent * (freedom - 2) * std::log(std::max(1 - (gain / left), 1e-12));
      if (evidence - candidates[j].threshold <= margin) continue;
      const bool entering = candidates[j].measured && !doubts.contains(candidates[j].source);
      if (entering && gain < kPlainToSee * left && !broadly_supported(x[j], residuals)) continue;
      margin = evidence - candidates[j].threshold;
      best = j;
    }
    if (best == count) break;
    // As in a garrote, the coefficient is multiplied by 1 - (threshold / evidence)², by the best
    // evidence so far that its source matters.
    const Column& column = candidates[best];
    double& doubt = doubts.try_emplace(column.source, 1).first->second;
    doubt = std::min(doubt, std::pow(column.threshold / (margin + column.threshold), 2));
    found.ridges.push_back(squares[best] / full[best] * doubt / (1.001 - doubt));
    const double pivot = std::sqrt(squares[best]), projection = products[best] / pivot;
    Values row(count);
    for (size_t j = 0; j < count; ++j) {
      row[j] = dot(x[best], x[j]);
      for (const Values& earlier : factor) row[j] -= earlier[best] * earlier[j];
      row[j] /= pivot;
      products[j] -= row[j] * projection;
      squares[j] -= row[j] * row[j];
    }
    Values direction = x[best];
    for (size_t k = 0; k < basis.size(); ++k) {
      for (size_t i = 0; i < y.size(); ++i) direction[i] -= factor[k][best] * basis[k][i];
    }
    for (size_t i = 0; i < y.size(); ++i) residuals[i] -= projection * (direction[i] /= pivot);
    basis.push_back(std::move(direction));
    factor.push_back(std::move(row));
    left -= projection * projection;
    freedom -= 1;
    found.columns.push_back(column);
  }
  if (left < 1e-12 * total) std::ranges::fill(found.ridges, 0);  // an exact fit leaves no doubt
  found.variance = std::max(left, 1e-24 * rows) / (dot(weights, weights) + 1e-300);
  return found;
}

}  // namespace lagwise::forecast
