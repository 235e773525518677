// What the combiner is trained on.
#include <pybind11/stl.h>

#include "bindings/calls.hpp"
#include "lagwise/forecast/doubts.hpp"
#include "lagwise/forecast/features.hpp"

namespace lagwise::bindings {
namespace {

using namespace forecast;

template <class Rows>
Array<float> stacked(const std::vector<StepFeatures>& steps, Rows StepFeatures::* field) {
  const size_t bytes = std::span(steps[0].*field).size_bytes();
  Array<float> result = empty<float>(steps.size(), bytes / sizeof(float));
  const Table<float> rows = writable_table(result);
  for (size_t j = 0; j < steps.size(); ++j)
    std::memcpy(rows[j].data(), (steps[j].*field).data(), bytes);
  return result;
}

py::dict combiner_inputs(const Floats& y, const Floats& periods, const Integers& steps) {
  const Input values = view(y), seasons = view(periods);
  std::vector<Position> ahead(view(steps).begin(), view(steps).end());
  require(!ahead.empty() && ahead[0] > 0 && std::ranges::is_sorted(ahead),
          "steps must rise from 1");
  std::vector<StepFeatures> rows(ahead.size());
  std::vector<double> centres, units, naive;
  bool counts = false;
  double jump = 0;
  const std::vector<float> traits = without_gil([&] {
    const Series series(values, seasons, {});
    counts = series.count > 0;
    jump = series.unit * doubted_jump(series);
    for (Position& h : ahead) h += series.lead;
    Features features(series, ahead);
    const Season season =
        series.seasons.second.whole() ? series.seasons.second : series.seasons.first;
    for (size_t j = 0; j < rows.size(); ++j) {
      const Position t = series.size - 1 + ahead[j];
      const Position earlier = t - season.lag(season.cycles_back(t, series.size));
      naive.push_back(series.in_units(series.plain()[std::max<Position>(earlier, 0)]));
      features.of_step(j, rows[j]);
      centres.push_back(series.in_units(rows[j].centre));
      units.push_back(series.unit * rows[j].unit);
    }
    return features.traits();
  });
  const auto array = []<class T>(const std::vector<T>& v) {
    return Array<T>(std::ssize(v), v.data());
  };
  using namespace py::literals;
  return py::dict("traits"_a = array(traits), "centre"_a = array(centres), "unit"_a = array(units),
                  "naive"_a = array(naive), "counts"_a = counts, "jump"_a = jump,
                  "steps"_a = array(ahead), "members"_a = stacked(rows, &StepFeatures::members),
                  "inputs"_a = stacked(rows, &StepFeatures::inputs),
                  "patterns"_a = stacked(rows, &StepFeatures::patterns));
}

}  // namespace

void bind_training(py::module_& module) {
  module.def("combiner_inputs", &combiner_inputs);
  module.attr("QUANTILE_LEVELS") = py::tuple(py::cast(kLevels));
}

}  // namespace lagwise::bindings
