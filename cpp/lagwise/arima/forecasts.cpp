#include "lagwise/arima/forecasts.hpp"

#include "lagwise/arima/uncertainty.hpp"

namespace lagwise {
namespace {

std::vector<std::int64_t> free_coefficients(const Estimates& estimates,
                                            const Parametrisation& parametrisation) {
  const size_t width = estimates.coefficients.columns;
  std::vector<std::int64_t> free;
  for (size_t i = 0; i < (parametrisation.restricted() ? parametrisation.free.size() : width);
       ++i) {
    if (parametrisation.is_free(i)) free.push_back(static_cast<std::int64_t>(i));
  }
  return free;
}

// Uncertain coefficients lower the degrees of freedom at most to this. The variance of a logarithm,
// which they are found from, overstates the tail where it is large.
constexpr double kFewestFreedom = 4;
// With an estimated constant the coefficients are biased away from persistence: in an AR(1) by
// (1 + 3φ) / n. That lowers the log of a forecast's variance by twice that log's own variance. The
// constant's error is understated with it, and simulation puts the whole at this multiple.
constexpr double kBias = 3;

// Turns the variances of `ForecastErrors`, which are in `spread` and `freedom`, into a t. It takes
// the unbiased σ², and 2 / var(log of the variance) degrees of freedom, after Satterthwaite.
void to_student(double sigma, double nobs, double parameters, bool constant, Output spread,
                Output factor, Output freedom) {
  const double left = std::max(nobs - parameters, 1.0);
  const double most = (2 / std::min(left, kFewestFreedom)) - (2 / left);
  for (size_t h = 0; h < spread.size(); ++h) {
    const double log_variance = std::min(freedom[h], most);
    factor[h] = std::sqrt(nobs / left * (constant ? std::exp(kBias * log_variance) : 1.0));
    spread[h] = sigma * std::sqrt(spread[h]);
    freedom[h] = 2 / ((2 / left) + log_variance);
  }
}

}  // namespace

Parameters Estimates::of(const Problems& problems, size_t i) const {
  require(i < coefficients.rows && i < beta.rows && i < sigma.size(), "one estimate per problem");
  return {Order::from(problems.orders[i]), problems.lambdas[i], coefficients[i], beta[i], sigma[i]};
}

void forecast_problems(const Problems& problems, const Estimates& estimates,
                       Table<const double> future, Table<double> mean, Table<double> spread,
                       Output loglik) {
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

size_t count_sources(const Estimates& estimates, const Parametrisation& parametrisation) {
  return free_coefficients(estimates, parametrisation).size() + estimates.beta.columns;
}

void forecast_errors(const Problems& problems, const Estimates& estimates,
                     const Parametrisation& parametrisation, Indices nobs, Indices lengths,
                     Table<const double> future, const Errors& out) {
  const size_t m = problems.size(), c = estimates.beta.columns, steps = out.spread.columns;
  const std::vector<std::int64_t> free = free_coefficients(estimates, parametrisation);
  const size_t k = free.size() + c;
  require(future.rows == problems.data.size() * steps && future.columns + 1 == c &&
              problems.regressors.columns + 1 == c,
          "one future row per series and step");
  require(nobs.size() == m && (lengths.empty() || lengths.size() == m), "one count per problem");
  if (!lengths.empty()) std::ranges::fill(out.sources, 0.0);
  std::ranges::fill(out.effects, 0.0);
  std::vector<bool> estimated(c);
  for (size_t i = 0; i < m; ++i) {
    const Parameters model = estimates.of(problems, i);
    parametrisation.check(model.order, c - 1);
    for (size_t j = 0; j < c; ++j) {
      estimated[j] = !std::isnan(estimates.beta[i][j]) && !parametrisation.holds_beta(j);
    }
    const size_t count = parametrisation.arma_coordinates(model.order) +
                         static_cast<size_t>(std::ranges::count(estimated, true));
    const Sources sources{{&out.sources[i * k * (k + 1)], k, k + 1}, free};
    ForecastErrors errors{out.spread[i], out.freedom[i], {}};
    if (!out.effects.empty()) errors.effects = {&out.effects[i * k * steps], k, steps};
    std::ranges::fill(errors.variance, 0.0);
    std::ranges::fill(errors.log_variance, 0.0);
    const Input y = problems.y(i);
    const size_t n = lengths.empty() ? 0 : std::min(static_cast<size_t>(lengths[i]), y.size());
    const auto run = [&]<Isa isa> {
      if (n > 0 && n < y.size()) {
        estimation_errors<isa>(model, estimated, y.first(n), problems.x(i).slice(0, n), sources);
      }
      const auto ahead = future.slice(problems.source(i) * steps, steps);
      forecast_errors<isa>(model, estimated, y, problems.x(i), ahead, sources, n == y.size(),
                           errors);
    };
    if (count > 0 && !std::isnan(model.sigma)) dispatch(run, isa_for(1 + count));
    to_student(model.sigma, static_cast<double>(nobs[i]), static_cast<double>(count), estimated[0],
               out.spread[i], out.factor[i], out.freedom[i]);
  }
}

}  // namespace lagwise
