#include "lagwise/explore/lagged_regression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lagwise/simd/sums.hpp"

namespace lagwise {
namespace {

// The share of a sum of squares that rounding can leave after a factorisation.
constexpr double kRounding = 1e-12;

// out[k] = Σ a[t] x[t - k] over the rows that have every lag.
void products_over_rows(Input a, Input x, Output out) {
  lagged_products(a, {}, x, {}, out);
  const size_t lags = out.size() - 1;
  for (size_t k = 0; k < lags; ++k) out[k] -= dot(a.subspan(k, lags - k), x.first(lags - k));
}

}  // namespace

std::vector<Input> observed_runs(Input x) {
  const auto missing = [](double value) { return std::isnan(value); };
  std::vector<Input> runs;
  for (auto end = x.begin(); end != x.end();) {
    const auto begin = std::find_if_not(end, x.end(), missing);
    end = std::find_if(begin, x.end(), missing);
    if (begin != end) runs.emplace_back(begin, end);
  }
  return runs;
}

size_t complete_rows(const std::vector<Input>& runs, size_t lags) {
  size_t total = 0;
  for (const Input run : runs) total += run.size() - std::min(lags, run.size());
  return total;
}

CrossProducts::CrossProducts(Input x, size_t lags, const std::vector<Input>& others)
    : lags_(lags), size_(lags + 1 + others.size()), sums_(size_ * size_) {
  std::vector<Input> parts(others.size());
  for (const Input run : observed_runs(x)) {
    if (run.size() <= lags) continue;
    const auto start = static_cast<size_t>(run.data() - x.data());
    for (size_t i = 0; i < others.size(); ++i) parts[i] = others[i].subspan(start, run.size());
    add_run(run, parts);
  }
  for (size_t i = 1; i <= lags; ++i) {
    for (size_t j = 1; j <= i; ++j) at(i, j) += at(i - 1, j - 1);
  }
}

// Lags i and j have the products of lags i - 1 and j - 1, but for one more at the start of a run
// and one fewer at its end. Only that difference is stored here.
void CrossProducts::add_run(Input run, const std::vector<Input>& others) {
  const size_t n = run.size();
  rows_ += n - lags_;
  std::vector<double> products(lags_ + 1);
  products_over_rows(run, run, products);
  for (size_t i = 0; i <= lags_; ++i) {
    at(i, 0) += products[i];
    for (size_t j = 1; j <= i; ++j) {
      at(i, j) += (run[lags_ - i] * run[lags_ - j]) - (run[n - i] * run[n - j]);
    }
  }
  for (size_t i = 0; i < others.size(); ++i) {
    products_over_rows(others[i], run, products);
    for (size_t k = 0; k <= lags_; ++k) at(other(i), k) += products[k];
    for (size_t j = 0; j <= i; ++j) {
      at(other(i), other(j)) += dot(others[i].subspan(lags_), others[j].subspan(lags_));
    }
  }
}

void CrossProducts::add(Input row, double weight) {
  for (size_t i = 0; i < size_; ++i) {
    if (row[i] == 0) continue;
    for (size_t j = 0; j <= i; ++j) at(i, j) += weight * row[i] * row[j];
  }
}

NestedFits::NestedFits(const CrossProducts& products, const std::vector<size_t>& columns)
    : total_(products(0, 0)), projections_(columns.size()) {
  const size_t size = columns.size();
  std::vector<double> storage(size * size);
  const Table<double> factor{storage.data(), size, size};
  const auto inner = [](Input a, Input b, size_t count) {
    return std::transform_reduce(a.data(), a.data() + count, b.data(), 0.0);
  };
  for (size_t j = 0; j < size; ++j) {
    const double whole = products(columns[j], columns[j]);
    const double unique = whole - inner(factor[j], factor[j], j);
    last_pivot_ = unique > kRounding * std::abs(whole) ? std::sqrt(unique) : 0;
    if (last_pivot_ == 0) continue;
    for (size_t i = j + 1; i < size; ++i) {
      factor[i][j] =
          (products(columns[i], columns[j]) - inner(factor[i], factor[j], j)) / last_pivot_;
    }
    projections_[j] = (products(0, columns[j]) - inner(projections_, factor[j], j)) / last_pivot_;
  }
}

double NestedFits::residual_squares(size_t count) const {
  double left = total_;
  for (size_t j = 0; j < count; ++j) left -= projections_[j] * projections_[j];
  return left > kRounding * std::abs(total_) ? left : 0;
}

TrendColumns::TrendColumns(size_t n) : ones(n, 1.0), times(n) {
  tabulate({-0.5, 1 / static_cast<double>(n)}, times);
}

std::vector<Input> TrendColumns::first(size_t count) const {
  std::vector<Input> columns{ones, times};
  columns.resize(count);
  return columns;
}

size_t regression_partial_autocorrelation(Input y, Output out) {
  const Summary summary = summarise(y);
  std::ranges::fill(out, kMissing);
  if (!summary.varies()) return summary.count;
  const std::vector<double> x = residuals(y, summary, {}), ones(y.size(), 1.0);
  const size_t lags = out.size() - 1;
  CrossProducts products(x, lags, {ones});
  std::vector<size_t> columns(lags + 1);
  std::iota(columns.begin(), columns.end(), 0);
  columns.front() = products.other(0);
  const std::vector<Input> runs = observed_runs(x);
  for (size_t k = lags; k > 0; --k) {
    out[k] = NestedFits(products, columns).last_coefficient();
    // With one lag fewer, each run has one row more.
    columns.pop_back();
    std::vector<double> row(products.columns());
    row.back() = 1;
    for (const Input run : runs) {
      if (run.size() < k) continue;
      std::ranges::reverse_copy(run.first(k), row.begin());
      products.add(row, 1);
    }
  }
  out[0] = 1;
  return summary.count;
}

}  // namespace lagwise
