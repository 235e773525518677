#include "lagwise/forecast/losses.hpp"

#include <pybind11/native_enum.h>

#include "bindings/calls.hpp"

namespace lagwise::bindings {
namespace {

// Takes the measure as a number, because converting the enum would double the time of a short call.
double mean(std::uint8_t number, const Floats& actual, const Floats& lower, const Floats& upper,
            double level) {
  require(number <= static_cast<std::uint8_t>(Measure::interval), "no such measure");
  const auto measure = static_cast<Measure>(number);
  const auto y = view(actual), low = view(lower), high = view(upper);
  const py::gil_scoped_release release;
  return dispatch([&]<Isa isa> { return mean_loss<isa>(measure, y, low, high, level); });
}

Floats scales(const Floats& values, const Integers& offsets, const Integers& periods) {
  const Ragged batch = ragged(values, offsets);
  const Settings lags(periods, batch.size());
  return value_per_series<double>(batch, [&](size_t i) {
    return dispatch([&]<Isa isa> { return naive_scale<isa>(batch[i], lags[i]); });
  });
}

}  // namespace

void bind_losses(py::module_& module) {
  py::native_enum<Measure>(module, "Measure", "enum.IntEnum")
      .value("rmse", Measure::rmse)
      .value("mae", Measure::mae)
      .value("smape", Measure::smape)
      .value("bias", Measure::bias)
      .value("pinball", Measure::pinball)
      .value("coverage", Measure::coverage)
      .value("interval", Measure::interval)
      .finalize();
  module.def("mean_loss", &mean);
  module.def("naive_scales", &scales);
}

}  // namespace lagwise::bindings
