#include "bindings/calls.hpp"
#include "lagwise/arima/anomalies.hpp"
#include "lagwise/arima/forecasts.hpp"
#include "lagwise/forecast/spikes.hpp"

namespace lagwise::bindings {
namespace {

py::tuple forecast_all(const Floats& values, const Integers& offsets, const Floats& regressors,
                       const Integers& series, const Integers& orders, const Floats& lambdas,
                       const Floats& coefficients, const Floats& beta, const Floats& sigma,
                       size_t steps, const Floats& future) {
  const Problems problems(ragged(values, offsets), table(regressors), view(series), table(orders),
                          view(lambdas));
  Floats mean = empty(problems.size(), steps), spread = empty(problems.size(), steps);
  Floats loglik = empty(problems.size());
  const auto logliks = writable(loglik);
  const Estimates estimates{table(coefficients), table(beta), view(sigma)};
  const auto ahead = table(future);
  const auto means = writable_table(mean), spreads = writable_table(spread);
  {
    const py::gil_scoped_release release;
    forecast_problems(problems, estimates, ahead, means, spreads, logliks);
  }
  return py::make_tuple(mean, spread, loglik);
}

// Takes one problem for each series.
Floats search_all(const Floats& values, const Integers& offsets, const Floats& regressors,
                  const Integers& series, const Integers& orders, const Floats& lambdas,
                  const Floats& coefficients, const Floats& beta, const Floats& sigma,
                  const Floats& thresholds, const Floats& least_sigmas, const Floats& noises,
                  const Floats& leniencies) {
  const Problems problems(ragged(values, offsets), table(regressors), view(series), table(orders),
                          view(lambdas));
  const Estimates estimates{table(coefficients), table(beta), view(sigma)};
  const auto least = table(thresholds);
  const auto floors = view(least_sigmas), noise = view(noises), leniency = view(leniencies);
  require(least.rows == problems.size() && least.rows == problems.data.size() &&
              least.rows == floors.size() && noise.size() == problems.data.total() &&
              leniency.size() == noise.size(),
          "one problem, row of thresholds and least sigma per series, and one noise and leniency "
          "per value");
  Floats findings = empty(4, problems.data.total());
  const auto out = writable_table(findings);
  const py::gil_scoped_release release;
  for (size_t i = 0; i < problems.size(); ++i) {
    const auto part = [&](size_t row) { return problems.data.part(out[row], problems.source(i)); };
    const auto own = [&](Input all) {
      return all.subspan(problems.data.start(problems.source(i)), problems.y(i).size());
    };
    find_anomalies(estimates.of(problems, i), problems.y(i),
                   {least[i], floors[i], own(noise), own(leniency)},
                   {part(0), part(1), part(2), part(3)});
  }
  return findings;
}

py::tuple spikes_of_all(const Floats& values, const Integers& offsets, const Integers& seasons) {
  const Ragged batch = ragged(values, offsets);
  const Settings season(seasons, batch.size());
  Floats spikes = empty(batch.total());
  const auto out = writable(spikes);
  const Floats heights = value_per_series<double>(
      batch, [&](size_t i) { return find_spikes(batch[i], season[i], batch.part(out, i)); });
  return py::make_tuple(spikes, heights);
}

}  // namespace

void bind_fits(py::module_& module) {
  module.def("forecast", &forecast_all);
  module.def("find_anomalies", &search_all);
  module.def("find_spikes", &spikes_of_all);
}

}  // namespace lagwise::bindings
