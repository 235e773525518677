#include "lagwise/arima/likelihood.hpp"

#include "bindings/arrays.hpp"
#include "lagwise/arima/points.hpp"

namespace lagwise::bindings {
namespace {

Likelihood prepare(const Floats& values, const Integers& offsets, const Floats& regressors,
                   const Integers& series, const Integers& orders, const Floats& lambdas) {
  const Problems problems(ragged(values, offsets), table(regressors), view(series), table(orders),
                          view(lambdas));
  const py::gil_scoped_release release;
  return Likelihood(problems);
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
    require(likelihood.order(i).coefficients() <= width, "points too short");
    burg_start(likelihood.order(i), likelihood.design(i), out[i]);
  }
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
    flags[i] = make_invertible(likelihood.order(static_cast<size_t>(which[i])), out[i], radius);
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
  Floats loglik = empty(m), sigma = empty(m), coefficients = empty(m, at.columns);
  Floats beta = empty(m, c), errors = empty(with_errors ? m : 0, c);
  const Solutions out{writable(loglik), writable(sigma), writable_table(coefficients),
                      writable_table(beta), writable_table(errors)};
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
  py::class_<Likelihood>(module, "Likelihood")
      .def(py::init(&prepare))
      .def("describe", &describe)
      .def("burg_starts", &burg_starts)
      .def("reflect", &reflect)
      .def("evaluate", &objective)
      .def("solve", &solutions);
}

}  // namespace lagwise::bindings
