#include "lagwise/correlation.hpp"

#include "bindings/calls.hpp"
#include "lagwise/lagged_regression.hpp"

namespace lagwise::bindings {
namespace {

template <void (*kernel)(Input, Output)>
Floats by_lag(const Floats& y, size_t lags) {
  return filled(lags + 1, [values = view(y)](Output out) { kernel(values, out); });
}

// The values at lags 0 … `lags`, and the number of observations behind them.
template <size_t (*kernel)(Input, Output)>
py::tuple correlogram(const Floats& y, size_t lags) {
  size_t count = 0;
  const Input values = view(y);
  const Floats result = filled(lags + 1, [&](Output out) { count = kernel(values, out); });
  return py::make_tuple(result, count);
}

template <size_t (*kernel)(Input, Output)>
Floats correlograms(const Floats& values, const Integers& offsets, size_t lags) {
  return row_per_series(ragged(values, offsets), lags + 1, kernel);
}

}  // namespace

void bind_correlation(py::module_& module) {
  module.def("sample_autocovariance", &by_lag<autocovariance>);
  module.def("count_pairs", &by_lag<count_pairs>);
  module.def("autocorrelation", &correlogram<autocorrelation>);
  module.def("partial_autocorrelation", &correlogram<partial_autocorrelation>);
  module.def("pearson_autocorrelation", &correlogram<pearson_autocorrelation>);
  module.def("regression_partial_autocorrelation",
             &correlogram<regression_partial_autocorrelation>);
  module.def("autocorrelations", &correlograms<autocorrelation>);
  module.def("partial_autocorrelations", &correlograms<partial_autocorrelation>);
  module.def("durbin_levinson", [](const Floats& correlations) {
    const Input given = view(correlations);
    return filled(given.size(), [&](Output out) {
      std::ranges::copy(given, out.begin());
      durbin_levinson(out);
    });
  });
  module.def("bartlett_band", [](const Floats& correlations, double first) {
    const Input given = view(correlations);
    return filled(given.size(), [&](Output out) { bartlett_band(given, first, out); });
  });
  module.def("cross_correlation", [](const Floats& x, const Floats& y, size_t lags) {
    const Input leader = view(x), follower = view(y);
    return filled(lags + 1, [&](Output out) { cross_correlation(leader, follower, out); });
  });
  module.def("mutual_information", [](const Integers& classes, size_t class_count, size_t lags) {
    const Indices given = view(classes);
    return filled(lags + 1, [&](Output out) { mutual_information(given, class_count, out); });
  });
}

}  // namespace lagwise::bindings
