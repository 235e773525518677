#include "lagwise/arima/likelihood.hpp"

#include <bit>
#include <cmath>
#include <tuple>

namespace lagwise {
namespace {

Design prepare(const Problems& problems, size_t i, const Order& order, Route route) {
  std::vector<bool> skip(1 + problems.regressors.columns);
  for (;;) {
    Design design(problems.y(i), problems.x(i), order, {problems.lambdas[i]}, route, skip);
    if (!design.has_gaps() || design.nobs == 0) return design;
    const std::vector<bool> before = skip;
    design.exact |= dispatch([&]<Isa isa> { return inspect_gaps<isa>(design, order, skip); });
    if (skip == before) return design;
  }
}

}  // namespace

Problems::Problems(Ragged values, Table<const double> exogenous, Indices which,
                   Table<const std::int64_t> shapes, Input powers)
    : data(values), regressors(exogenous), series(which), orders(shapes), lambdas(powers) {
  require(regressors.rows == data.total(), "one row of regressors per value");
  require(orders.rows == size() && lambdas.size() == size(), "one order and power per problem");
  for (size_t i = 0; i < size(); ++i) require(source(i) < data.size(), "no such series");
}

Likelihood::Likelihood(const Problems& problems) : regressors_(problems.regressors.columns) {
  std::tuple<size_t, size_t, size_t, size_t, bool, std::uint64_t, Route> previous;
  size_t gaps = 0;
  for (size_t i = 0; i < problems.size(); ++i) {
    const Order& order = orders_.emplace_back(Order::from(problems.orders[i]));
    if (i == 0 || problems.source(i) != problems.source(i - 1)) {
      gaps = static_cast<size_t>(
          std::ranges::count_if(trimmed(problems.y(i)), [](double y) { return std::isnan(y); }));
    }
    const Route route =
        cheaper_route(static_cast<double>(order.rank()), static_cast<double>(order.level_rank()),
                      static_cast<double>(gaps))
            .first;
    const std::tuple key(problems.source(i), order.d, order.D, order.s * order.D, order.constant,
                         std::bit_cast<std::uint64_t>(problems.lambdas[i]), route);
    if (i == 0 || key != previous) designs_.push_back(prepare(problems, i, order, route));
    design_of_.push_back(designs_.size() - 1);
    previous = key;
  }
}

void Likelihood::check(Indices rows, Table<const double> points) const {
  require(rows.size() == points.rows, "one point per row");
  for (const auto row : rows) {
    require(static_cast<size_t>(row) < size(), "no such problem");
    require(order(static_cast<size_t>(row)).coefficients() <= points.columns, "points too short");
  }
}

}  // namespace lagwise
