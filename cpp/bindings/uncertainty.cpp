#include "lagwise/arima/uncertainty.hpp"

#include <pybind11/stl.h>

#include <optional>

#include "bindings/calls.hpp"
#include "lagwise/arima/forecasts.hpp"
#include "lagwise/arima/student.hpp"

namespace lagwise::bindings {
namespace {

py::tuple errors_of_all(const Floats& values, const Integers& offsets, const Floats& regressors,
                        const Integers& series, const Integers& orders, const Floats& lambdas,
                        const Floats& coefficients, const Floats& beta, const Floats& sigma,
                        const Integers& nobs, const Integers& lengths,
                        const Parametrisation& parametrisation, size_t steps, const Floats& future,
                        const std::optional<Floats>& known, bool with_effects) {
  const Problems problems(ragged(values, offsets), table(regressors), view(series), table(orders),
                          view(lambdas));
  const Estimates estimates{table(coefficients), table(beta), view(sigma)};
  const size_t m = problems.size(), k = count_sources(estimates, parametrisation);
  Floats sources = empty(m, k, k + 1), student = empty(3, m, steps);
  Floats effects = empty(with_effects ? m : 0, k, steps);
  const Table<double> parts{student.mutable_data(), 3 * m, steps};
  const Errors out{writable(sources), parts.slice(0, m), parts.slice(m, m), parts.slice(2 * m, m),
                   writable(effects)};
  require(!known || known->size() == sources.size(), "one table of sources per problem");
  if (known) std::ranges::copy(view(*known), out.sources.begin());
  const Indices counts = view(nobs), estimated_on = known ? Indices() : view(lengths);
  const auto ahead = table(future);
  without_gil([&] {
    forecast_errors(problems, estimates, parametrisation, counts, estimated_on, ahead, out);
  });
  return py::make_tuple(sources, student, effects);
}

Floats student_quantiles(double probability, const Floats& freedom) {
  Floats result(py::array::ShapeContainer(freedom.shape(), freedom.shape() + freedom.ndim()));
  const auto df = view(freedom);
  const auto out = writable(result);
  without_gil([&] { std::ranges::transform(df, out.begin(), StudentQuantile(probability)); });
  return result;
}

}  // namespace

void bind_uncertainty(py::module_& module) {
  module.def("forecast_errors", &errors_of_all);
  module.def("student_quantiles", &student_quantiles);
}

}  // namespace lagwise::bindings
