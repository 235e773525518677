#include "lagwise/arima/hessians.hpp"

#include <vector>

#include "bindings/arrays.hpp"

namespace lagwise::bindings {
namespace {

// One k × k matrix for each of `rows` points.
template <class T>
auto matrices(std::span<T> values, size_t rows, size_t k) {
  require(values.size() == rows * k * k, "one square matrix per point");
  return [values, k](size_t i) { return Table<T>{values.data() + (i * k * k), k, k}; };
}

void invert_all(Floats& hessians, double share) {
  const auto rows = static_cast<size_t>(hessians.shape(0));
  const auto H = matrices(writable(hessians), rows, static_cast<size_t>(hessians.shape(1)));
  const py::gil_scoped_release release;
  for (size_t i = 0; i < rows; ++i) invert_damped(H(i), share);
}

py::tuple step_all(const Floats& inverses, const Floats& gradients, const Floats& radii) {
  const auto g = table(gradients);
  const auto H = matrices(view(inverses), g.rows, g.columns);
  const auto radius = view(radii);
  require(radius.size() == g.rows, "one radius per point");
  Floats steps = empty(g.rows, g.columns), lengths = empty(g.rows), promises = empty(g.rows);
  const auto s = writable_table(steps);
  const auto length = writable(lengths), promise = writable(promises);
  {
    const py::gil_scoped_release release;
    for (size_t i = 0; i < g.rows; ++i) {
      const Step step = newton_step(H(i), g[i], radius[i], s[i]);
      length[i] = step.length;
      promise[i] = step.promise;
    }
  }
  return py::make_tuple(steps, lengths, promises);
}

void update_all(Floats& inverses, const Floats& steps, const Floats& before, const Floats& after,
                const Floats& promises) {
  const auto s = table(steps), g = table(before), next = table(after);
  const auto H = matrices(writable(inverses), s.rows, s.columns);
  const auto promise = view(promises);
  require(g.rows == s.rows && next.rows == s.rows && promise.size() == s.rows &&
              g.columns == s.columns && next.columns == s.columns,
          "two gradients and one promise per step");
  const py::gil_scoped_release release;
  std::vector<double> work(2 * s.columns);
  for (size_t i = 0; i < s.rows; ++i) bfgs_update(H(i), s[i], g[i], next[i], promise[i], work);
}

}  // namespace

void bind_hessians(py::module_& module) {
  module.def("invert_damped", &invert_all);
  module.def("newton_steps", &step_all);
  module.def("bfgs_update", &update_all);
}

}  // namespace lagwise::bindings
