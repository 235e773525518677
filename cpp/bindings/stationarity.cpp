#include <pybind11/stl.h>

#include <array>
#include <cfenv>
#include <tuple>

#include "bindings/calls.hpp"
#include "lagwise/arima/roots.hpp"
#include "lagwise/explore/differences.hpp"
#include "lagwise/explore/shifts.hpp"
#include "lagwise/explore/tails.hpp"
#include "lagwise/explore/unit_root.hpp"
#include "lagwise/simd/sums.hpp"

namespace lagwise::bindings {
namespace {

// The statistic, the lags and the number of observations.
template <auto kernel>
py::tuple test(const Floats& y, std::uint8_t trend_terms, std::optional<size_t> lags) {
  require(trend_terms <= 2, "a trend has at most two terms");
  const Input values = view(y);
  const auto result =
      without_gil([&] { return kernel(values, static_cast<Trend>(trend_terms), lags); });
  return py::make_tuple(result.statistic, result.lags, result.count);
}

Integers needed(const Floats& values, const Integers& offsets, const Integers& seasonal_orders,
                const Integers& periods, size_t most) {
  const Ragged batch = ragged(values, offsets);
  const Settings seasonal_d(seasonal_orders, batch.size()), period(periods, batch.size());
  return value_per_series<std::int64_t>(batch, [&](size_t i) {
    return differences_needed(batch[i], seasonal_d[i], period[i], most);
  });
}

// For each row of coefficients, whose `degrees` are p, q, P and Q: the three margins of the plain
// part, then those of the seasonal part.
Floats margins(const Floats& coefficients, const Integers& degrees) {
  const Table<const double> rows = table(coefficients);
  const Settings degree(degrees, 4 * rows.rows);
  Floats result = empty(rows.rows, 6);
  const Output out = writable(result);
  without_gil([&] {
    for (size_t i = 0; i < 2 * rows.rows; ++i) {
      const size_t first = i % 2 == 0 ? 0 : degree[(2 * i) - 2] + degree[(2 * i) - 1];
      const size_t p = degree[2 * i], q = degree[(2 * i) + 1];
      require(first + p + q <= rows.columns, "too few coefficients");
      const Input part = rows[i / 2].subspan(first);
      const auto [ar, ma, pair] = root_margins(part.first(p), part.subspan(p, q));
      std::ranges::copy(std::array{ar, ma, pair}, out.subspan(3 * i).begin());
    }
  });
  return result;
}

// The position, size and score of each.
auto shifts(const Floats& x, const Floats& time, bool trend, const std::vector<size_t>& positions,
            bool anywhere) {
  const Suspected suspected{positions, anywhere};
  const Input values = view(x), times = view(time);
  std::vector<std::tuple<size_t, double, double>> found;
  for (const Shift& shift :
       without_gil([&] { return find_shifts(values, times, trend, suspected); })) {
    found.emplace_back(shift.position, shift.size, shift.score);
  }
  return found;
}

// As `filled`, but raises OverflowError if the arithmetic overflows. Asking the processor costs
// nothing, where looking through the result would take as long as making it.
template <class Fill>
Floats filled_finite(size_t size, const Fill& fill) {
  return filled(size, [&](Output out) {
    if (std::fetestexcept(FE_OVERFLOW) != 0) std::feclearexcept(FE_OVERFLOW);
    fill(out);
    if (std::fetestexcept(FE_OVERFLOW) != 0) throw std::overflow_error("too large for a double");
  });
}

}  // namespace

void bind_stationarity(py::module_& module) {
  module.def("dickey_fuller", &test<dickey_fuller>);
  module.def("phillips_perron", &test<phillips_perron>);
  module.def("ocsb", [](const Floats& y, size_t period) {
    return without_gil([&, values = view(y)] { return ocsb(values, period).statistic; });
  });
  module.def("root_margins", &margins);
  module.def("kpss", &test<kpss>);
  module.def("kpss_tail", &kpss_tail);
  module.def("differences_needed", &needed);
  module.def("find_shifts", &shifts);
  module.def("all_finite", [](const Floats& y) {
    return without_gil([values = view(y)] { return all_finite(values); });
  });
  module.def("summarise", [](const Floats& y) {
    const Summary summary = without_gil([values = view(y)] { return summarise(values); });
    return py::make_tuple(summary.count, summary.scale.mean(),
                          summary.varies() ? summary.spread : 0);
  });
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
    const Differencing differencing{d, seasonal_d, period};
    const Floats all =
        filled_finite(values.size(), [&](Output out) { difference(values, differencing, out); });
    const size_t count = values.size() - std::min(differencing.span(), values.size());
    return Floats(static_cast<py::ssize_t>(count), all.data(), all);
  });
  module.def("integrate_series",
             [](const Floats& w, const Floats& head, size_t d, size_t seasonal_d, size_t period) {
               const Input changes = view(w), first = view(head);
               return filled_finite(first.size() + changes.size(), [&](Output y) {
                 integrate(changes, first, {d, seasonal_d, period}, y);
               });
             });
}

}  // namespace lagwise::bindings
