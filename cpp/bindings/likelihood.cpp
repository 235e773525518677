#include "lagwise/arima/likelihood.hpp"

#include <pybind11/stl.h>

#include <array>

#include "bindings/arrays.hpp"
#include "lagwise/arima/points.hpp"

namespace lagwise::bindings {
namespace {

// Each is its first column, its number of columns and its degree.
using Triples = std::vector<std::array<size_t, 3>>;

std::vector<Denominator> denominators_of(const Triples& triples) {
  std::vector<Denominator> denominators;
  for (const auto& [first, columns, degree] : triples)
    denominators.push_back({first, columns, degree});
  return denominators;
}

Parametrisation restricted(const Floats& coefficients, const Integers& free, const Floats& beta,
                           const Triples& denominators) {
  return {{view(coefficients).begin(), view(coefficients).end()},
          {view(free).begin(), view(free).end()},
          {view(beta).begin(), view(beta).end()},
          denominators_of(denominators)};
}

// The regressors of each series, divided by the denominators with its row of `deltas`.
Floats divided(const Floats& values, const Integers& offsets, const Floats& regressors,
               const Triples& triples, const Floats& deltas) {
  const Ragged batch = ragged(values, offsets);
  const auto x = table(regressors), delta = table(deltas);
  const std::vector<Denominator> denominators = denominators_of(triples);
  require(x.rows == batch.total() && delta.rows == batch.size() &&
              delta.columns == total_degree(denominators, x.columns),
          "one row of regressors per value, and of coefficients per series");
  Floats result = empty(x.rows, x.columns);
  const auto out = writable_table(result);
  const py::gil_scoped_release release;
  std::copy_n(x.data, x.rows * x.columns, out.data);
  for (size_t i = 0; i < batch.size(); ++i) {
    divide(denominators, delta[i], out.slice(batch.start(i), batch.length(i)));
  }
  return result;
}

Likelihood prepare(const Floats& values, const Integers& offsets, const Floats& regressors,
                   const Integers& series, const Integers& orders, const Floats& lambdas,
                   const Parametrisation& map, bool conditional) {
  const Problems problems(ragged(values, offsets), table(regressors), view(series), table(orders),
                          view(lambdas));
  const py::gil_scoped_release release;
  return {problems, map, conditional};
}

py::tuple describe(const Likelihood& likelihood) {
  auto nobs = empty<std::int64_t>(likelihood.size());
  auto exact = empty<bool>(likelihood.size());
  for (size_t i = 0; i < likelihood.size(); ++i) {
    writable(nobs)[i] = static_cast<std::int64_t>(likelihood.design(i).nobs);
    writable(exact)[i] = likelihood.design(i).exact;
  }
  return py::make_tuple(nobs, exact);
}

Floats burg_starts(const Likelihood& likelihood, size_t width) {
  Floats points = empty(likelihood.size(), width);
  const auto out = writable_table(points);
  const py::gil_scoped_release release;
  for (size_t i = 0; i < out.rows; ++i) {
    const Order& order = likelihood.order(i);
    require(likelihood.parametrisation.coordinates(order) <= width, "points too short");
    burg_start(order, likelihood.parametrisation, likelihood.design(i), out[i]);
  }
  return points;
}

Floats autoregressions(const Likelihood& likelihood, size_t lags, bool yule_walker) {
  Floats points = empty(likelihood.size(), lags);
  const auto out = writable_table(points);
  const py::gil_scoped_release release;
  for (size_t i = 0; i < out.rows; ++i) autoregression(likelihood.design(i), yule_walker, out[i]);
  return points;
}

Array<bool> reflect(const Likelihood& likelihood, const Integers& rows, Floats& points,
                    double radius) {
  likelihood.check(view(rows), table(points));
  auto changed = empty<bool>(rows.size());
  const auto flags = writable(changed);
  const auto out = writable_table(points);
  const auto which = view(rows);
  const py::gil_scoped_release release;
  for (size_t i = 0; i < out.rows; ++i) {
    const Order& order = likelihood.order(static_cast<size_t>(which[i]));
    flags[i] = !likelihood.conditional &&
               make_invertible(order, likelihood.parametrisation, out[i], radius);
  }
  return changed;
}

py::tuple objective(const Likelihood& likelihood, const Integers& rows, const Floats& points,
                    bool with_curvature) {
  const auto which = view(rows);
  const auto at = table(points);
  likelihood.check(which, at);
  const size_t m = at.rows, k = at.columns, curved = with_curvature ? m : 0;
  Floats values = empty(m), gradients = empty(m, k), curvatures = empty(curved, k, k);
  const auto value = writable(values);
  const auto gradient = writable_table(gradients);
  const Table<double> curvature{curvatures.mutable_data(), curved, k * k};
  {
    const py::gil_scoped_release release;
    const auto run = [&]<Isa isa> {
      evaluate<isa>(likelihood, which, at, value, gradient, curvature);
    };
    dispatch(run, isa_for(1));
    if (isa_for(1 + k) != isa_for(1)) dispatch(run);
  }
  return py::make_tuple(values, gradients, curvatures);
}

py::tuple solutions(const Likelihood& likelihood, const Integers& rows, const Floats& points,
                    bool with_errors) {
  const auto which = view(rows);
  const auto at = table(points);
  likelihood.check(which, at);
  const size_t m = at.rows, c = 1 + likelihood.regressors();
  const size_t width = std::max(at.columns, likelihood.parametrisation.free.size());
  const size_t rooted = with_errors ? m : 0;
  Floats loglik = empty(m), sigma = empty(m), coefficients = empty(m, width);
  Floats beta = empty(m, c), errors = empty(rooted, c, c);
  const Solutions out{writable(loglik),
                      writable(sigma),
                      writable_table(coefficients),
                      writable_table(beta),
                      {errors.mutable_data(), rooted, c * c}};
  {
    const py::gil_scoped_release release;
    dispatch([&]<Isa isa> { solve<isa>(likelihood, which, at, out); }, isa_for(1));
  }
  return py::make_tuple(loglik, sigma, coefficients, beta, errors);
}

}  // namespace

void bind_likelihood(py::module_& module) {
  module.def("step_cost", py::vectorize([](double rank, double gaps) {
               return cheaper_route(rank, rank, gaps).second;
             }));
  py::class_<Parametrisation>(module, "Parametrisation")
      .def(py::init<>())
      .def(py::init(&restricted));
  module.def("divide", &divided);
  py::class_<Likelihood>(module, "Likelihood")
      .def(py::init(&prepare))
      .def(py::init([](const Floats& values, const Integers& offsets, const Floats& regressors,
                       const Integers& series, const Integers& orders, const Floats& lambdas) {
        return prepare(values, offsets, regressors, series, orders, lambdas, {}, false);
      }))
      .def_readwrite("barrier", &Likelihood::barrier)
      .def("autoregressions", &autoregressions)
      .def("describe", &describe)
      .def("burg_starts", &burg_starts)
      .def("reflect", &reflect)
      .def("evaluate", &objective)
      .def("solve", &solutions);
}

}  // namespace lagwise::bindings
