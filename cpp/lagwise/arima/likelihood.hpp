// The exact likelihood of a batch of problems, each a series with an order and a scale.
//
// A point gives the coefficients, as parametrisation.hpp says. The variance, the constant and the
// regressors are solved for.
#pragma once

#include <vector>

#include "lagwise/arima/design.hpp"
#include "lagwise/arima/parametrisation.hpp"
#include "lagwise/simd/isa.hpp"

namespace lagwise {

// Series with regressors, and the models to be applied to them: one row a problem.
struct Problems {
  Problems(Ragged values, Table<const double> exogenous, Indices which,
           Table<const std::int64_t> shapes, Input powers);

  size_t size() const { return series.size(); }
  size_t source(size_t i) const { return static_cast<size_t>(series[i]); }
  Input y(size_t i) const { return data[source(i)]; }
  Table<const double> x(size_t i) const {
    return regressors.slice(data.start(source(i)), data.length(source(i)));
  }

  Ragged data;
  Table<const double> regressors;
  Indices series;
  Table<const std::int64_t> orders;
  Input lambdas;
};

class Likelihood {
 public:
  Likelihood(const Problems& problems, Parametrisation map, bool least_squares);

  Parametrisation parametrisation;
  // Whether it is that of conditional least squares, in place of the exact one.
  bool conditional;
  // If positive, the objective gains -barrier · Σ log(1 - κ²) over the reflection coefficients of
  // each MA polynomial that cannot be reflected, which keeps it invertible.
  double barrier = 0;

  size_t size() const { return orders_.size(); }
  size_t regressors() const { return regressors_; }
  const Order& order(size_t problem) const { return orders_[problem]; }
  const Design& design(size_t problem) const { return designs_[design_of_[problem]]; }
  // The design with other coefficients in the denominators.
  Design design(size_t problem, Input delta) const;
  // Whether there are more observations than parameters, all of them finite on the model's scale.
  bool solvable(size_t problem) const {
    return design(problem).nobs >
           design(problem).kept.size() + parametrisation.coordinates(order(problem));
  }

  // Checks that each row of `points` is wide enough for the problem that `rows` names.
  void check(Indices rows, Table<const double> points) const;

 private:
  // A problem's own data, which are kept where its design depends on the point.
  struct Data {
    std::vector<double> y, x;
    double lambda;
  };

  Design prepare(Input y, Table<const double> x, double lambda, const Order& order,
                 Route route) const;
  Design prepare(const Data& data, Input delta, const Order& order, Route route) const;

  std::vector<Data> data_;
  std::vector<Order> orders_;
  std::vector<Design> designs_;  // neighbours that differ only in p, q, P and Q share one
  std::vector<size_t> design_of_;
  size_t regressors_;
};

// Minus the log-likelihood up to a constant (infinity at a bad point) and its gradient. If it has
// rows, `curvatures` gets the Gauss-Newton Hessians, flattened. It does the rows for which
// `isa_for` chooses this instruction set, and leaves the others.
template <Isa>
void evaluate(const Likelihood& likelihood, Indices rows, Table<const double> points, Output values,
              Table<double> gradients, Table<double> curvatures);

struct Solutions {
  Output loglik, sigma;
  Table<double> coefficients;
  Table<double> beta;  // the constant, then the regressors; NaN for those left out
  // A flattened square root R of β's covariance Rᵀ R at given coefficients; may have no rows.
  Table<double> beta_root;
};

template <Isa>
void solve(const Likelihood& likelihood, Indices rows, Table<const double> points,
           const Solutions& out);

// Gaps can hide a dependence between regressors, or an exact fit, that the filled series does not
// show. Marks such regressors in `skip`, and returns whether the fit is exact.
template <Isa>
bool inspect_gaps(const Design& design, const Order& order, std::vector<bool>& skip);

}  // namespace lagwise
