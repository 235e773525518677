#include "lagwise/explore/correlation.hpp"

#include <cmath>
#include <numeric>

#include "bindings/calls.hpp"
#include "lagwise/explore/lagged_regression.hpp"
#include "lagwise/explore/noise_tests.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise::bindings {
namespace {

template <void (*kernel)(Input, Output)>
Floats by_lag(const Floats& y, size_t lags) {
  return filled(lags + 1, [values = view(y)](Output out) { kernel(values, out); });
}

void observed_pairs(Input y, Output out) { count_pairs(y, summarise(y).count, out); }

// The statistic, the number of observed values and the degrees of freedom.
py::tuple figures(const NoiseTest& test) {
  return py::make_tuple(test.statistic, test.count, test.terms);
}

// The lags 0 … `last`, their values, and the band at `z` standard errors.
template <size_t (*kernel)(Input, Output), bool widening>
py::tuple correlogram(const Floats& y, size_t last, double z) {
  const Input series = view(y);
  Integers lags = empty<std::int64_t>(last + 1);
  Floats band = empty(last + 1);
  const std::span<std::int64_t> numbers = writable(lags);
  const Output widths = writable(band);
  const Floats values = filled(last + 1, [&](Output out) {
    const size_t count = kernel(series, out);
    std::iota(numbers.begin(), numbers.end(), 0);
    bartlett_band(widening ? out : Input(), z / std::sqrt(static_cast<double>(count)), widths);
  });
  return py::make_tuple(lags, values, band);
}

template <size_t (*kernel)(Input, Output)>
Floats correlograms(const Floats& values, const Integers& offsets, size_t lags) {
  return row_per_series(ragged(values, offsets), lags + 1, kernel);
}

}  // namespace

void bind_correlation(py::module_& module) {
  module.def("sample_autocovariance", &by_lag<autocovariance>);
  module.def("count_pairs", &by_lag<observed_pairs>);
  module.def("autocorrelation", &correlogram<autocorrelation, true>);
  module.def("partial_autocorrelation", &correlogram<partial_autocorrelation, false>);
  module.def("pearson_autocorrelation", &correlogram<pearson_autocorrelation, true>);
  module.def("regression_partial_autocorrelation",
             &correlogram<regression_partial_autocorrelation, false>);
  module.def("autocorrelations", &correlograms<autocorrelation>);
  module.def("partial_autocorrelations", &correlograms<partial_autocorrelation>);
  module.def("durbin_levinson", [](const Floats& correlations) {
    const Input given = view(correlations);
    return filled(given.size(), [&](Output out) {
      std::ranges::copy(given, out.begin());
      durbin_levinson(out);
    });
  });
  module.def("cross_correlation", [](const Floats& x, const Floats& y, size_t lags) {
    const Input leader = view(x), follower = view(y);
    return filled((2 * lags) + 1, [&](Output out) { cross_correlation(leader, follower, out); });
  });
  module.def("mutual_information", [](const Floats& y, const Floats& edges, size_t lags) {
    const Input values = view(y), limits = view(edges);
    return filled(lags + 1, [&](Output out) { mutual_information(values, limits, out); });
  });
  module.def("ljung_box", [](const Floats& y, size_t lags) {
    return figures(without_gil([&, values = view(y)] { return ljung_box(values, lags); }));
  });
  module.def("variance_ratio", [](const Floats& y) {
    return figures(without_gil([values = view(y)] { return variance_ratio(values); }));
  });
  module.def("shape_of", [](const Floats& y) {
    const Shape shape = without_gil([values = view(y)] { return shape_of(values); });
    return py::make_tuple(shape.skewness, shape.kurtosis, shape.count);
  });
}

}  // namespace lagwise::bindings
