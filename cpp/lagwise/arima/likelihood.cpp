#include "lagwise/arima/likelihood.hpp"

#include <bit>
#include <cmath>
#include <tuple>

namespace lagwise {

Problems::Problems(Ragged values, Table<const double> exogenous, Indices which,
                   Table<const std::int64_t> shapes, Input powers)
    : data(values), regressors(exogenous), series(which), orders(shapes), lambdas(powers) {
  require(regressors.rows == data.total(), "one row of regressors per value");
  require(orders.rows == size() && lambdas.size() == size(), "one order and power per problem");
  for (size_t i = 0; i < size(); ++i) require(source(i) < data.size(), "no such series");
}

Likelihood::Likelihood(const Problems& problems, Parametrisation map, bool least_squares)
    : parametrisation(std::move(map)),
      conditional(least_squares),
      regressors_(problems.regressors.columns) {
  std::tuple<size_t, size_t, size_t, size_t, bool, std::uint64_t, Route> previous;
  size_t gaps = 0;
  for (size_t i = 0; i < problems.size(); ++i) {
    const Order& order = orders_.emplace_back(Order::from(problems.orders[i]));
    parametrisation.check(order, regressors_);
    if (i == 0 || problems.source(i) != problems.source(i - 1)) {
      gaps = static_cast<size_t>(
          std::ranges::count_if(trimmed(problems.y(i)), [](double y) { return std::isnan(y); }));
    }
    const auto [cheaper, cost] =
        cheaper_route(static_cast<double>(order.rank()), static_cast<double>(order.level_rank()),
                      static_cast<double>(gaps));
    const Route route = conditional ? Route::covariance : cheaper;  // the one without pulses
    const std::tuple key(problems.source(i), order.d, order.D, order.s * order.D, order.constant,
                         std::bit_cast<std::uint64_t>(problems.lambdas[i]), route);
    const Table<const double> x = problems.x(i);
    if (!parametrisation.denominators.empty()) {
      const Input y = problems.y(i), delta(parametrisation.coefficients);
      data_.push_back(
          {{y.begin(), y.end()}, {x.data, x.data + (x.rows * x.columns)}, problems.lambdas[i]});
      designs_.push_back(prepare(data_.back(), delta.subspan(order.coefficients()), order, route));
    } else if (i == 0 || key != previous) {
      designs_.push_back(prepare(problems.y(i), x, problems.lambdas[i], order, route));
    }
    design_of_.push_back(designs_.size() - 1);
    previous = key;
  }
}

Design Likelihood::design(size_t problem, Input delta) const {
  return prepare(data_[problem], delta, order(problem), design(problem).route);
}

Design Likelihood::prepare(Input y, Table<const double> x, double lambda, const Order& order,
                           Route route) const {
  std::vector<bool> skip(1 + regressors_);
  for (;;) {
    Design design(y, x, order, {lambda}, route, skip, parametrisation.beta);
    if (!design.has_gaps() || design.nobs == 0) return design;
    const std::vector<bool> before = skip;
    design.exact |= dispatch([&]<Isa isa> { return inspect_gaps<isa>(design, order, skip); });
    if (skip == before) return design;
  }
}

Design Likelihood::prepare(const Data& data, Input delta, const Order& order, Route route) const {
  std::vector<double> x = data.x;
  divide(parametrisation.denominators, delta, {x.data(), data.y.size(), regressors_});
  return prepare(data.y, {x.data(), data.y.size(), regressors_}, data.lambda, order, route);
}

void Likelihood::check(Indices rows, Table<const double> points) const {
  require(rows.size() == points.rows, "one point per row");
  for (const auto row : rows) {
    require(static_cast<size_t>(row) < size(), "no such problem");
    require(parametrisation.coordinates(order(static_cast<size_t>(row))) <= points.columns,
            "points too short");
  }
}

}  // namespace lagwise
