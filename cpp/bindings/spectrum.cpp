#include "lagwise/explore/spectrum.hpp"

#include "bindings/calls.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise::bindings {
namespace {

// Frequencies, densities and the noise bandwidth.
py::tuple density(const Floats& y, size_t length, size_t step, const Floats& window,
                  std::uint8_t trend_terms, double rate) {
  const Input values = view(y);
  const Segments segments{length, step, view(window), static_cast<Trend>(trend_terms)};
  const size_t size = (length / 2) + 1;
  Floats frequency = empty(size);
  const Output grid = writable(frequency);
  double bandwidth = 0;
  const Floats power = filled(size, [&](Output out) {
    bandwidth = spectral_density(values, segments, rate, out);
    tabulate({0, rate / static_cast<double>(length)}, grid);
  });
  return py::make_tuple(frequency, power, bandwidth);
}

}  // namespace

void bind_spectrum(py::module_& module) { module.def("spectral_density", &density); }

}  // namespace lagwise::bindings
