#include "lagwise/arima/forecasts.hpp"

namespace lagwise {

Parameters Estimates::of(const Problems& problems, size_t i) const {
  require(i < coefficients.rows && i < beta.rows && i < sigma.size(), "one estimate per problem");
  return {Order::from(problems.orders[i]), problems.lambdas[i], coefficients[i], beta[i], sigma[i]};
}

void forecast(const Problems& problems, const Estimates& estimates, Table<const double> future,
              Table<double> mean, Table<double> spread, Output loglik) {
  const size_t steps = mean.columns, m = problems.size();
  require(estimates.sigma.size() == m && future.rows == problems.data.size() * steps,
          "one estimate per problem, and one future row per series and step");
  const std::vector<double> unseen(steps, kMissing);
  std::vector<double> errors(steps);
  for (size_t i = 0; i < m; ++i) {
    if (std::isnan(estimates.sigma[i])) {
      std::ranges::fill(mean[i], kMissing);
      std::ranges::fill(spread[i], kMissing);
      loglik[i] = kMissing;
      continue;
    }
    Tracker tracker{estimates.of(problems, i)};
    dispatch([&]<Isa isa> {
      track<isa>(tracker, problems.y(i), problems.x(i), {});
      track<isa>(tracker, unseen, future.slice(problems.source(i) * steps, steps),
                 {mean[i], spread[i], errors});
    });
    loglik[i] = tracker.loglik;
  }
}

}  // namespace lagwise
