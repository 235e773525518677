#include "bindings/arrays.hpp"

namespace lagwise::bindings {

void bind_explore(py::module_& /*module*/) {}

}  // namespace lagwise::bindings
