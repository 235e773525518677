#include "lagwise/arima/scale.hpp"

#include "bindings/arrays.hpp"
#include "lagwise/normal.hpp"

namespace lagwise::bindings {
namespace {

// NaN where the transform is undefined.
Floats transform(const Floats& values, const Integers& offsets, const Floats& lambdas) {
  const Ragged batch = ragged(values, offsets);
  const auto powers = view(lambdas);
  require(powers.size() == batch.size(), "one power per series");
  Floats result = empty(batch.total());
  const auto out = writable(result);
  const py::gil_scoped_release release;
  for (size_t i = 0; i < batch.size(); ++i) {
    std::ranges::transform(batch[i], batch.part(out, i).begin(), BoxCox{powers[i]});
  }
  std::ranges::replace_if(out, [](double z) { return std::isinf(z); }, kMissing);
  return result;
}

Floats untransform(const Floats& values, const Floats& lambdas) {
  const auto z = table(values);
  const auto powers = view(lambdas);
  require(powers.size() == z.rows, "one power per row");
  Floats result = empty(z.rows, z.columns);
  const auto y = writable_table(result);
  const py::gil_scoped_release release;
  for (size_t i = 0; i < z.rows; ++i) {
    const BoxCox scale{powers[i]};
    std::ranges::transform(z[i], y[i].begin(), [scale](double v) { return scale.inverse(v); });
  }
  return result;
}

}  // namespace

void bind_scale(py::module_& module) {
  module.def("transform", &transform);
  module.def("untransform", &untransform);
  module.def("transform_origin", [](double lambda) { return BoxCox{lambda}.origin(); });
  module.def("normal_quantile", &normal_quantile);
}

}  // namespace lagwise::bindings
