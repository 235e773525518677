#include "lagwise/arima/tracker.hpp"

#include <numbers>

#include "lagwise/arima/level_filter.hpp"

namespace lagwise {
namespace {

// A series on the model's scale, split into the regression and the rest.
struct Split {
  std::vector<double> level, noise;

  Split(const Parameters& model, Input y, Table<const double> x, size_t position)
      : level(y.size()), noise(y.size()) {
    require(x.rows == y.size() && x.columns + 1 == model.beta.size(), "regressors do not match");
    require(position > 0 || y.size() >= model.order.lost(), "too few values to difference");
    for (size_t t = 0; t < y.size(); ++t) {
      level[t] = model.level(position + t, x[t]);
      noise[t] = std::isnan(y[t]) ? kMissing : model.scale(y[t]) - level[t];
    }
  }
};

template <class T>
void run(Arma<T> arma, Tracker& tracker, Input y, const Split& split, const Predictions& out) {
  const Parameters& model = tracker.model;
  const Input u(split.noise);
  const auto predict = [&](size_t t, double mean, double variance, double error) {
    if (out.mean.empty()) return;
    out.mean[t] = split.level[t] + mean;
    out.spread[t] = model.sigma * std::sqrt(variance);
    out.error[t] = error;
  };
  double product = 1, log_variances = 0, squares = 0, log_jacobian = 0;
  size_t count = 0;
  const auto score = [&](size_t t, double error, double variance) {
    predict(t, u[t] - error, variance, error);
    squares += (error / model.sigma) * (error / model.sigma) / variance;
    log_jacobian += model.scale.log_slope(y[t], u[t] + split.level[t]);
    product *= variance;
    if (++count % kStretch == 0) log_variances += std::log(std::exchange(product, 1.0));
  };

  const bool fresh = tracker.forecasts.empty();
  const size_t lost = model.order.lost();
  LevelFilter<T> filter(std::move(arma),
                        fresh ? Diffuse(model.order, u.first(lost)) : std::move(tracker.diffuse));
  size_t t = 0;
  if (fresh) {
    for (; t < lost; ++t) predict(t, kMissing, kInfinity, kMissing);
    t = filter.start(u, score);
  } else {
    filter.resume(tracker);
  }
  for (; t < u.size(); ++t) {
    const bool unknown = filter.covariance.diffuse.touches_current();
    const double mean = rounded(filter.a[0]), error = rounded(filter.step(u[t]));
    const double variance = unknown ? kInfinity : rounded(filter.covariance.F);
    if (unknown || std::isnan(u[t])) {
      predict(t, mean, variance, kMissing);
    } else {
      score(t, error, variance);
    }
    if (const auto* fixed = filter.covariance.fixed) {
      log_variances += 2 * std::log(std::abs(fixed->pivot));
    }
  }
  convert(filter.a, tracker.forecasts);
  convert(filter.covariance.V, tracker.covariance);
  tracker.diffuse = std::move(filter.covariance.diffuse);
  tracker.position += u.size();
  tracker.nobs += count;
  const double each = std::log(2 * std::numbers::pi) + (2 * std::log(model.sigma));
  tracker.loglik +=
      log_jacobian -
      (0.5 * ((static_cast<double>(count) * each) + log_variances + std::log(product) + squares));
}

// Fixed-point smoothing: a gap is carried along as one more value that the filter predicts, until
// further observations have nothing to say about it.
template <class T>
struct OpenGap {
  size_t position;
  T mean, variance;
  std::vector<T> covariances;  // with the next r values
  std::vector<double> loads;   // of the diffuse unknowns

  void observe(const LevelFilter<T>& filter, bool observed, const T& error) {
    const Covariance<T>& step = filter.covariance;
    const T shared = covariances[0];
    T gain = observed ? shared / step.F : T(0.0);
    filter.correct(covariances.data(), -shared);
    if (const auto* fixed = step.fixed) {
      const double load = loads[fixed->index];
      loads.erase(loads.begin() + static_cast<std::ptrdiff_t>(fixed->index));
      for (size_t j = 0; j < loads.size(); ++j) loads[j] -= fixed->shares[j] * load;
      gain = T(load / fixed->pivot);
      for (size_t i = 0; i < step.r; ++i) {
        covariances[i] = covariances[i] - (gain * (step.K[i] - (step.gain[i] * step.F)));
      }
    }
    mean = mean + (gain * error);
    variance = variance + (gain * ((gain * step.F) - shared - shared));
  }

  bool unknown() const {
    return std::ranges::any_of(loads, [](double x) { return std::abs(x) > Diffuse::kNegligible; });
  }
  bool settled() const {
    return std::ranges::all_of(covariances, [](auto& c) { return std::abs(rounded(c)) < 1e-13; });
  }
};

// The position after the last observation that fixes a diffuse unknown.
size_t end_of_diffuse_start(const Order& order, Input u) {
  Diffuse diffuse(order, u.first(order.lost()));
  size_t end = 0;
  for (size_t t = order.lost(); t < u.size() && !diffuse.unknowns().empty(); ++t) {
    if (!std::isnan(u[t]) && diffuse.touches_current()) {
      diffuse.fix();
      end = t + 1;
    }
    diffuse.advance();
  }
  return end;
}

template <class T>
void smooth(Arma<T> arma, const Parameters& model, const Split& split, Output mean, Output spread) {
  const Input u(split.noise), head = u.first(model.order.lost());
  LevelFilter<T> filter(std::move(arma), Diffuse(model.order, head));
  const auto& unknowns = filter.covariance.diffuse.unknowns();
  std::vector<OpenGap<T>> open;
  const std::vector<double> stand_ins = filter.stand_ins(head);
  for (size_t j = 0; j < unknowns.size(); ++j) {
    open.push_back({unknowns[j].gap, T(stand_ins[unknowns[j].gap]), T(0.0),
                    std::vector<T>(filter.a.size(), T(0.0)), std::vector<double>(unknowns.size())});
    open.back().loads[j] = 1;
  }
  const auto close = [&](const OpenGap<T>& gap) {
    const size_t t = gap.position;
    mean[t] = gap.unknown() ? kMissing : split.level[t] + rounded(gap.mean);
    spread[t] =
        gap.unknown() ? kInfinity : model.sigma * std::sqrt(std::max(rounded(gap.variance), 0.0));
    return true;
  };
  const size_t diffuse_until = end_of_diffuse_start(model.order, u);
  for (size_t t = filter.start(u, [](auto...) {}); t < u.size(); ++t) {
    const bool observed = !std::isnan(u[t]);
    OpenGap<T> gap{t, filter.a[0], T(0.0), {}, {}};
    for (size_t j = 0; !observed && j < unknowns.size(); ++j)
      gap.loads.push_back(unknowns[j].path[0]);
    const T error = filter.step(u[t]);
    for (auto& earlier : open) earlier.observe(filter, observed, error);
    if (!observed) {
      gap.variance = filter.covariance.F;
      gap.covariances = filter.covariance.K;
      open.push_back(std::move(gap));
    }
    if (t < diffuse_until || t % kStretch != 0) continue;
    std::erase_if(open,
                  [&](auto& each) { return (each.unknown() || each.settled()) && close(each); });
  }
  std::ranges::for_each(open, close);
}

// Each path is filtered as if it were observed, its prediction errors being the shocks.
template <class T>
void draw(Arma<T> arma, const Tracker& tracker, Table<const double> shocks, const Split& split,
          Table<double> paths) {
  LevelFilter<T> filter(std::move(arma), tracker.diffuse);
  filter.resume(tracker);
  Diffuse unknown = tracker.diffuse;
  std::vector<std::vector<T>> states(paths.rows, filter.a);
  for (size_t t = 0; t < paths.columns; ++t, unknown.advance()) {
    filter.covariance.step(true);
    const double spread = tracker.model.sigma * std::sqrt(rounded(filter.covariance.F));
    const double level = unknown.touches_current() ? kMissing : split.level[t];
    for (size_t i = 0; i < paths.rows; ++i) {
      const double error = spread * shocks[i][t];
      paths[i][t] = level + rounded(states[i][0]) + error;
      filter.correct(states[i].data(), T(error));
    }
  }
}

}  // namespace

template <Isa>
void simulate(const Tracker& tracker, Table<const double> shocks, Table<const double> x,
              Table<double> paths) {
  require(!tracker.forecasts.empty(), "the tracker has not started");
  const std::vector<double> unseen(shocks.columns, kMissing);
  const Split split(tracker.model, unseen, x, tracker.position);
  with_enough_precision(tracker.model, tracker.position + unseen.size(),
                        [&](auto arma) { draw(std::move(arma), tracker, shocks, split, paths); });
}

template <Isa>
GainHistory gain_history(const Parameters& model, Input y) {
  GainHistory history;
  with_enough_precision(model, y.size(), [&]<class T>(Arma<T> arma) {
    const std::vector<double> unseen(model.order.lost(), kMissing);
    LevelFilter<T> filter(std::move(arma), Diffuse(model.order, unseen));
    filter.start(unseen, [](auto...) {});
    Covariance<T>& step = filter.covariance;
    history.r = step.r;
    for (const auto& term : step.ar) history.ar.push_back({rounded(term.weight), term.lag});
    for (const double value : y) {
      step.step(!std::isnan(value));
      for (const T& gain : step.gain) history.gains.push_back(rounded(gain));
      history.weights.push_back(std::isnan(value) || step.fixed ? 0.0 : 1 / rounded(step.F));
    }
  });
  return history;
}

template <Isa>
void track(Tracker& tracker, Input y, Table<const double> x, const Predictions& out) {
  const Split split(tracker.model, y, x, tracker.position);
  with_enough_precision(tracker.model, tracker.position + y.size(),
                        [&](auto arma) { run(std::move(arma), tracker, y, split, out); });
}

template <Isa>
void interpolate(const Parameters& model, Input y, Table<const double> x, Output mean,
                 Output spread) {
  const Split split(model, y, x, 0);
  with_enough_precision(model, y.size(),
                        [&](auto arma) { smooth(std::move(arma), model, split, mean, spread); });
}

template void track<kTarget>(Tracker&, Input, Table<const double>, const Predictions&);
template void interpolate<kTarget>(const Parameters&, Input, Table<const double>, Output, Output);
template void simulate<kTarget>(const Tracker&, Table<const double>, Table<const double>,
                                Table<double>);
template GainHistory gain_history<kTarget>(const Parameters&, Input);

}  // namespace lagwise
