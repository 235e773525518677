#include "lagwise/forecast/forecaster.hpp"

#include <pybind11/stl.h>

#include "bindings/calls.hpp"

namespace lagwise::bindings {
namespace {

using namespace forecast;

Combiner make_combiner(const std::vector<Array<float>>& parameters) {
  std::vector<Layer> layers;
  layers.reserve(parameters.size());
  for (const Array<float>& matrix : parameters) layers.emplace_back(table(matrix));
  return Combiner(std::move(layers));
}

py::dict described(const Explanation& e, size_t steps) {
  const auto by_step = [steps](const std::vector<double>& cells) {
    return Floats({steps, cells.size() / steps}, cells.data());
  };
  const std::array<double, 3> carried{e.seasons.first.period, e.seasons.second.period,
                                      e.seasons.longest.period};
  using namespace py::literals;
  return py::dict("few_values"_a = e.basis == Basis::few_values,
                  "exact"_a = e.basis == Basis::exact_pattern, "periods"_a = e.periods,
                  "seasons"_a = carried, "first"_a = e.first, "doubted_from"_a = e.doubted_from,
                  "outliers"_a = e.outliers, "names"_a = e.names,
                  "forecasts"_a = by_step(e.forecasts), "weights"_a = by_step(e.weights),
                  "used"_a = e.used, "contributions"_a = by_step(e.contributions),
                  "patterns"_a = e.patterns, "profiles"_a = by_step(e.profiles));
}

Drivers drivers_of(const Floats& regressors, const Integers& days, const Integers& holidays) {
  const Drivers drivers{table(regressors), view(days), table(holidays)};
  require(drivers.holidays.columns == 2, "a holiday is a day and a number");
  return drivers;
}

py::tuple forecast_one(const Combiner& combiner, const Floats& y, const Floats& periods,
                       const Integers& steps, const Floats& regressors, const Integers& days,
                       const Integers& holidays, std::optional<bool> nonnegative, bool outliers,
                       bool explained) {
  const Input values = view(y), seasons = view(periods);
  const Drivers drivers = drivers_of(regressors, days, holidays);
  const std::vector<Position> ahead(view(steps).begin(), view(steps).end());
  Floats knots = empty(ahead.size(), kLevels.size());
  Floats loading = empty(ahead.size()), time = empty(ahead.size());
  const Combination out{writable_table(knots), writable(loading), writable(time), {}};
  Explanation explanation;
  const Support support = without_gil([&] {
    return forecast_series(combiner, values, seasons, drivers, {nonnegative, outliers}, ahead, out,
                           explained ? &explanation : nullptr);
  });
  return py::make_tuple(knots, loading, time, support.nonnegative, support.whole,
                        explained ? described(explanation, ahead.size()) : py::dict());
}

// Series × steps × knots, with whether each series is nonnegative and whole, and its Box-Cox power.
class Distributions {
 public:
  Distributions(const Floats& knots, const Array<bool>& nonnegative, const Array<bool>& whole,
                const Floats& powers)
      : knots_{knots.data(), static_cast<size_t>(knots.size()) / kLevels.size(), kLevels.size()},
        nonnegative_(view(nonnegative)),
        whole_(view(whole)),
        powers_(view(powers)) {
    require(knots.ndim() == 3 && knots.shape(2) == std::ssize(kLevels) && knots.shape(1) > 0,
            "expected knots");
    steps_ = static_cast<size_t>(knots.shape(1));
    const size_t series = size() / steps_;
    require(nonnegative_.size() == series && whole_.size() == series && powers_.size() == series,
            "expected one a series");
  }

  size_t size() const { return knots_.rows; }
  Input knots(size_t cell) const { return knots_[cell]; }
  Support support(size_t cell) const {
    const size_t i = cell / steps_;
    return {nonnegative_[i], whole_[i], {powers_[i]}};
  }

 private:
  Table<const double> knots_;
  std::span<const bool> nonnegative_, whole_;
  Input powers_;
  size_t steps_;
};

// The values at normal scores: one for all cells, or any number of scores for each cell in turn.
Floats knot_values(const Floats& knots, const Array<bool>& nonnegative, const Array<bool>& whole,
                   const Floats& powers, const Floats& scores) {
  const Distributions cells(knots, nonnegative, whole, powers);
  const Input z = view(scores);
  require(z.size() == 1 || (cells.size() > 0 && z.size() % cells.size() == 0), "scores do not fit");
  return filled(z.size() == 1 ? cells.size() : z.size(), [&](Output out) {
    for (size_t i = 0; i < out.size(); ++i) {
      const size_t cell = i % cells.size();
      out[i] = value_at(cells.knots(cell), cells.support(cell), z[z.size() == 1 ? 0 : i]);
    }
  });
}

Floats knot_means(const Floats& knots, const Array<bool>& nonnegative, const Array<bool>& whole,
                  const Floats& powers) {
  const Distributions cells(knots, nonnegative, whole, powers);
  return filled(cells.size(), [&](Output out) {
    for (size_t i = 0; i < out.size(); ++i) out[i] = mean_of(cells.knots(i), cells.support(i));
  });
}

// The past without the effects of its drivers, and the factors among those.
py::tuple without_effects(const Floats& y, const Floats& periods, const Floats& regressors,
                          const Integers& days, const Integers& holidays) {
  const Input values = view(y), seasons = view(periods);
  const Drivers drivers = drivers_of(regressors, days, holidays);
  const Effects effects = without_gil(
      [&] { return find_effects(values, drivers, seasons, 0, never_negative(values)); });
  return py::make_tuple(Floats(y.size(), effects.adjusted.data()),
                        Floats(y.size(), effects.past_factors.data()));
}

}  // namespace

void bind_forecaster(py::module_& module) {
  py::class_<Combiner>(module, "Combiner")
      .def(py::init(&make_combiner))
      .def("forecast", &forecast_one);
  module.def("without_effects", &without_effects);
  module.def("knot_values", &knot_values);
  module.def("knot_means", &knot_means);
}

}  // namespace lagwise::bindings
