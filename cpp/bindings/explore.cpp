#include <pybind11/pybind11.h>

namespace lagwise::bindings {

void bind_correlation(pybind11::module_& module);
void bind_seasons(pybind11::module_& module);
void bind_spectrum(pybind11::module_& module);
void bind_stationarity(pybind11::module_& module);

void bind_explore(pybind11::module_& module) {
  bind_correlation(module);
  bind_seasons(module);
  bind_spectrum(module);
  bind_stationarity(module);
}

}  // namespace lagwise::bindings
