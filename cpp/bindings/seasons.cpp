#include "lagwise/explore/seasons.hpp"

#include "bindings/calls.hpp"
#include "lagwise/explore/calendar_period.hpp"
#include "lagwise/explore/guerrero.hpp"
#include "lagwise/explore/periods.hpp"
#include "lagwise/explore/stl.hpp"

namespace lagwise::bindings {
namespace {

// The trend, and one seasonal row for each period.
py::tuple stl_parts(const Floats& y, const Integers& periods, const Integers& windows,
                    size_t passes, size_t reweightings) {
  const Input values = view(y);
  std::vector<StlSettings> settings(view(periods).size());
  const Settings period(periods, settings.size()), window(windows, settings.size());
  for (size_t i = 0; i < settings.size(); ++i) {
    settings[i] = {period[i], {window[i]}, passes, reweightings};
  }
  Floats seasonals = empty(settings.size(), values.size());
  const Table<double> rows = writable_table(seasonals);
  const Floats trend = filled(values.size(), [&](Output out) { stl(values, settings, out, rows); });
  return py::make_tuple(trend, seasonals);
}

// The season and the remainder.
py::tuple fixed_season(const Floats& y, const Floats& trend, size_t period, bool multiplicative) {
  const Input values = view(y), level = view(trend);
  Floats remainder = empty(values.size());
  const Output rest = writable(remainder);
  const Floats seasonal = filled(values.size(), [&](Output out) {
    seasonal_means(values, level, period, multiplicative, out, rest);
  });
  return py::make_tuple(seasonal, remainder);
}

template <class T, auto kernel>
Array<T> given_period(const Floats& values, const Integers& offsets, const Integers& periods) {
  const Ragged batch = ragged(values, offsets);
  const Settings period(periods, batch.size());
  return value_per_series<T>(batch, [&](size_t i) { return kernel(batch[i], period[i]); });
}

}  // namespace

void bind_seasons(py::module_& module) {
  module.def("stl", &stl_parts);
  module.def("seasonal_means", &fixed_season);
  module.def("centred_average", [](const Floats& y, size_t period) {
    const Input values = view(y);
    return filled(values.size(), [&](Output out) { centred_average(values, period, out); });
  });
  module.def("line_trend", [](const Floats& y) {
    const Input values = view(y);
    double slope = 0;
    const Floats line = filled(values.size(), [&](Output out) { slope = line_trend(values, out); });
    return py::make_tuple(line, slope);
  });
  module.def("strength", [](const Floats& y, const Floats& part, const Floats& remainder) {
    const Input whole = view(y), signal = view(part), noise = view(remainder);
    return without_gil([&] { return strength(whole, signal, noise); });
  });
  module.def("stiff_season", [](const Floats& y, size_t period) {
    const Input values = view(y);
    double share = 0;
    const Floats season =
        filled(values.size(), [&](Output out) { share = stiff_season(values, period, out); });
    return py::make_tuple(season, share);
  });
  module.def("season_log_pvalue", [](const Floats& y, size_t period) {
    return without_gil([&, values = view(y)] { return season_log_pvalue(values, period); });
  });
  module.def("seasonal_differences", &given_period<std::int64_t, needs_seasonal_difference>);
  module.def("box_cox_lambdas", &given_period<double, guerrero_lambda>);
  module.def("detect_periods", [](const Floats& values, const Integers& offsets) {
    return row_per_series(ragged(values, offsets), 3, detect_periods);
  });
}

}  // namespace lagwise::bindings
