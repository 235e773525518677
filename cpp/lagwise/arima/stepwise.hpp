// Least squares that takes columns one at a time, and then drops those that are not significant.
#pragma once

#include <algorithm>
#include <cmath>

#include "lagwise/arima/columns.hpp"

namespace lagwise {

class Stepwise {
 public:
  // The target's standard deviation is never taken to be below 1. So its unit is at least this
  // share of the data's size, below which residuals are rounding errors.
  static constexpr double kResolution = 1e-13;

  struct Estimate {
    size_t column;
    double size, score;
  };

  Stepwise(std::vector<double> target, double freedom)
      : residuals_(std::move(target)), freedom_(freedom) {}

  size_t size() const { return basis_.size(); }
  const std::vector<double>& residuals() const { return residuals_; }
  const std::vector<double>& newest() const { return basis_.back(); }
  bool can_grow() const { return freedom_ > 3; }

  // The t statistic of a column that would lower the sum of squares by `gain`.
  double score_of_gain(double gain) const {
    return std::sqrt(gain / variance(dot(residuals_, residuals_) - gain, freedom_ - 1));
  }

  // Returns false for a column that the others span.
  bool add(std::vector<double> x) {
    const double before = dot(x, x);
    std::vector<double> weights = project_out(basis_, x);
    const double length = std::sqrt(dot(x, x));
    if (!(length * length > 1e-12 * before)) return false;
    for (double& value : x) value /= length;
    basis_.push_back(std::move(x));
    fit_.push_back(project_out(std::span(basis_).last(1), residuals_)[0]);
    // The new basis vector as a combination of the columns.
    std::vector<double>& recipe = inverse_.emplace_back(basis_.size());
    recipe.back() = 1 / length;
    for (size_t j = 0; j < weights.size(); ++j) {
      for (size_t i = 0; i <= j; ++i) recipe[i] -= weights[j] / length * inverse_[j][i];
    }
    freedom_ -= 1;
    return true;
  }

  // Drops the weakest column after the first `kept` until each has a score above its threshold.
  std::vector<Estimate> eliminate(size_t kept, Input thresholds) const {
    const size_t m = size();
    std::vector<double> beta(m), cells(m * m);
    const Table<double> C{cells.data(), m, m};  // (XᵀX)⁻¹
    for (size_t j = 0; j < m; ++j) {
      for (size_t a = 0; a <= j; ++a) {
        beta[a] += fit_[j] * inverse_[j][a];
        for (size_t b = 0; b <= j; ++b) C[a][b] += inverse_[j][a] * inverse_[j][b];
      }
    }
    std::vector<Estimate> left;
    for (size_t j = kept; j < m; ++j) left.push_back({j, 0, 0});
    double squares = dot(residuals_, residuals_), freedom = freedom_;
    while (!left.empty()) {
      for (auto& [j, size, score] : left) {
        size = beta[j];
        score = size / std::sqrt(C[j][j] * variance(squares, freedom));
      }
      const auto strength = [&](auto& e) {
        return std::abs(e.score) / thresholds[e.column - kept];
      };
      const auto weakest = std::ranges::min_element(left, {}, strength);
      if (strength(*weakest) >= 1) break;
      const size_t j = weakest->column;
      left.erase(weakest);
      squares += beta[j] * beta[j] / C[j][j];
      freedom += 1;
      for (const Estimate& other : left) {
        const double slope = C[other.column][j] / C[j][j];
        beta[other.column] -= slope * beta[j];
        for (size_t b = 0; b < m; ++b) C[other.column][b] -= slope * C[j][b];
      }
    }
    return left;
  }

 private:
  static double variance(double squares, double freedom) {
    return std::max(squares / freedom, 1.0);
  }

  std::vector<double> residuals_, fit_;
  std::vector<std::vector<double>> basis_, inverse_;
  double freedom_;
};

}  // namespace lagwise
