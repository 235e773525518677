#include "lagwise/arima/tracker.hpp"

#include "bindings/calls.hpp"
#include "lagwise/arima/process.hpp"

namespace lagwise::bindings {
namespace {

Tracker create(const Integers& order, double lambda, const Floats& coefficients, const Floats& beta,
               double sigma) {
  return Tracker({Order::from(view(order)), lambda, view(coefficients), view(beta), sigma});
}

// Returns a new tracker, so that one can be shared between threads.
py::tuple advance(const Tracker& before, const Floats& values, const Floats& regressors,
                  bool report) {
  const auto y = view(values);
  const auto x = table(regressors);
  Floats predictions = empty(3, report ? y.size() : 0);
  const auto out = writable_table(predictions);
  Tracker after = before;
  {
    const py::gil_scoped_release release;
    dispatch([&]<Isa isa> { track<isa>(after, y, x, {out[0], out[1], out[2]}); });
  }
  return py::make_tuple(std::move(after), predictions);
}

Floats fill(const Tracker& tracker, const Floats& values, const Floats& regressors) {
  const auto y = view(values);
  const auto x = table(regressors);
  Floats filled = empty(2, y.size());
  const auto out = writable_table(filled);
  const py::gil_scoped_release release;
  std::fill_n(out.data, 2 * y.size(), 0.0);
  dispatch([&]<Isa isa> { interpolate<isa>(tracker.model, y, x, out[0], out[1]); });
  return filled;
}

Floats draw(const Tracker& tracker, const Floats& normal, const Floats& regressors) {
  const auto shocks = table(normal), x = table(regressors);
  Floats paths = empty(shocks.rows, shocks.columns);
  const auto out = writable_table(paths);
  const py::gil_scoped_release release;
  dispatch([&]<Isa isa> { simulate<isa>(tracker, shocks, x, out); });
  return paths;
}

Floats response(const Tracker& tracker, const Floats& given, double mean, size_t n) {
  const auto shocks = view(given);
  return filled(n, [&](Output y) {
    dispatch([&]<Isa isa> { respond<isa>(tracker.model, shocks, mean, y); });
  });
}

Floats realisation(const Tracker& tracker, const Floats& normal, double mean) {
  const auto shocks = view(normal);
  require(shocks.size() > tracker.model.order.ma_degree(), "too few shocks");
  return filled(shocks.size() - tracker.model.order.ma_degree(), [&](Output y) {
    dispatch([&]<Isa isa> { realise<isa>(tracker.model, shocks, mean, y); });
  });
}

Floats gamma(const Tracker& tracker, size_t lags) {
  return filled(lags + 1, [&](Output out) {
    dispatch([&]<Isa isa> { autocovariances<isa>(tracker.model, out); });
  });
}

Floats spectrum_of(const Tracker& tracker, size_t points) {
  require(points > 1, "too few frequencies");
  return filled(points, [&](Output out) {
    dispatch([&]<Isa isa> { process_spectrum<isa>(tracker.model, out); });
  });
}

}  // namespace

void bind_tracker(py::module_& module) {
  py::class_<Tracker>(module, "Tracker")
      .def(py::init(&create))
      .def_readonly("loglik", &Tracker::loglik)
      .def_readonly("nobs", &Tracker::nobs)
      .def("advance", &advance)
      .def("interpolate", &fill)
      .def("simulate", &draw)
      .def("respond", &response)
      .def("realise", &realisation)
      .def("autocovariances", &gamma)
      .def("spectrum", &spectrum_of);
}

}  // namespace lagwise::bindings
