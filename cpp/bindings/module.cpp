#include <pybind11/native_enum.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "lagwise/simd/isa.hpp"

namespace lagwise::bindings {

void bind_explore(pybind11::module_& module);
void bind_likelihood(pybind11::module_& module);
void bind_scale(pybind11::module_& module);
void bind_fits(pybind11::module_& module);
void bind_hessians(pybind11::module_& module);
void bind_losses(pybind11::module_& module);
void bind_tracker(pybind11::module_& module);
void bind_forecaster(pybind11::module_& module);
void bind_training(pybind11::module_& module);
void bind_uncertainty(pybind11::module_& module);

}  // namespace lagwise::bindings

PYBIND11_MODULE(_core, module) {
  using lagwise::Isa;
  module.doc() = "The arithmetic of lagwise.";
  pybind11::native_enum<Isa>(module, "Isa", "enum.Enum")
      .value("baseline", Isa::baseline)
      .value("avx2", Isa::avx2)
      .value("avx512", Isa::avx512)
      .finalize();
  module.def("available_isas", &lagwise::available_isas);
  module.def("current_isa", &lagwise::current_isa);
  module.def("use_isa", &lagwise::use_isa);
  lagwise::bindings::bind_explore(module);
  lagwise::bindings::bind_likelihood(module);
  lagwise::bindings::bind_scale(module);
  lagwise::bindings::bind_fits(module);
  lagwise::bindings::bind_hessians(module);
  lagwise::bindings::bind_losses(module);
  lagwise::bindings::bind_tracker(module);
  lagwise::bindings::bind_forecaster(module);
  lagwise::bindings::bind_training(module);
  lagwise::bindings::bind_uncertainty(module);
}
