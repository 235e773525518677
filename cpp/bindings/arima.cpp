#include "bindings/arrays.hpp"

namespace lagwise::bindings {

void bind_arima(py::module_& /*module*/) {}

}  // namespace lagwise::bindings
