#include "bindings/calls.hpp"
#include "lagwise/differences.hpp"
#include "lagwise/sums.hpp"

namespace lagwise::bindings {

void bind_stationarity(py::module_& module) {
  module.def("standardise", [](const Floats& y) {
    const Input values = view(y);
    return filled(values.size(), [&](Output out) {
      const Summary summary = summarise(values);
      standardise(values, summary.scale, out);
      if (!summary.varies()) std::ranges::fill(out, 0.0);
    });
  });
  module.def("difference_series", [](const Floats& y, size_t d, size_t seasonal_d, size_t period) {
    const Input values = view(y);
    return adopt(without_gil([&] { return difference(values, {d, seasonal_d, period}); }));
  });
  module.def("integrate_series",
             [](const Floats& w, const Floats& head, size_t d, size_t seasonal_d, size_t period) {
               const Input changes = view(w), first = view(head);
               return filled(first.size() + changes.size(), [&](Output y) {
                 integrate(changes, first, {d, seasonal_d, period}, y);
               });
             });
}

}  // namespace lagwise::bindings
