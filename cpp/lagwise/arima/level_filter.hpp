// The filter of one undifferenced series: fast up to its first gap, in covariance form from there.
#pragma once

#include "lagwise/arima/covariance.hpp"
#include "lagwise/arima/tracker.hpp"

namespace lagwise {
inline namespace LAGWISE_TARGET {

template <class T>
Arma<T> process_of(const Parameters& model) {
  Arma<T> arma;
  arma.assign(model.order, model.coefficients.data());
  return arma;
}

// Calls `work` with the number type that filtering n values by this model needs.
template <class Work>
void with_enough_precision(const Parameters& model, size_t n, const Work& work) {
  [[maybe_unused]] const FlushDenormals flush;
  Arma<double> arma = process_of<double>(model);
  if (start_is_delicate(arma) || all_is_delicate(arma, n)) {
    work(process_of<DoubleDouble<double>>(model));
  } else {
    work(std::move(arma));
  }
}

template <class To, class From>
void convert(const std::vector<From>& from, std::vector<To>& to) {
  to.resize(from.size());
  std::ranges::transform(from, to.begin(), [](const From& value) { return To(rounded(value)); });
}

template <class T>
class LevelFilter {
 public:
  Arma<T> arma;
  Terms<double> delta;
  Covariance<T> covariance;
  std::vector<T> a;  // the forecasts of the next r values

  LevelFilter(Arma<T> process, Diffuse diffuse)
      : arma(std::move(process)),
        delta(differencing_terms(arma.order)),
        covariance(arma, delta, std::move(diffuse)),
        a(covariance.r) {}

  // Takes the first d + sD values as given and filters the differences up to the first gap,
  // calling report(t, error, variance) for each. Returns the position reached.
  template <class Report>
  size_t start(Input u, const Report& report) {
    const size_t lost = arma.order.lost();
    const auto gap = std::ranges::find_if(u, [](double value) { return std::isnan(value); });
    const size_t stop = std::max(lost, static_cast<size_t>(gap - u.begin()));
    std::vector<T> memory;
    Gains<T> gains(arma, memory);
    std::ranges::fill(a, T(0.0));
    bool steady = false;
    for (size_t t = lost; t < stop; ++t) {
      const T v = T(u[t] - extend(delta, &u[t])) - a[0];
      report(t, rounded(v), rounded(gains.F));
      update_state(a.data(), gains.r, extend(gains.ar, a.data() + gains.r), gains.K,
                   v * gains.inverse);
      if (steady) continue;
      gains.advance();
      steady = t % kStretch == 0 && gains.steady();
    }
    covariance.start_from(gains, delta);
    for (size_t i = gains.r; i < a.size(); ++i) a[i] = extend(gains.ar, &a[i]);
    // Add the levels back.
    std::vector<T> path(lost);
    std::ranges::transform(stand_ins(u.subspan(stop - lost, lost)), path.begin(),
                           [](double value) { return T(value); });
    for (T& forecast : a) {
      forecast = extend(delta, path.data() + path.size(), forecast);
      path.push_back(forecast);
    }
    return stop;
  }

  // Carries on from where a tracker stopped.
  void resume(const Tracker& tracker) {
    convert(tracker.forecasts, a);
    convert(tracker.covariance, covariance.V);
  }

  // Moves the forecasts on by the last step's gain times this prediction error.
  void correct(T* forecasts, const T& error) const {
    const size_t r = covariance.r;
    update_state(forecasts, r, extend(covariance.ar, forecasts + r), covariance.gain.data(), error);
  }

  // Takes one value, or a gap. Returns the prediction error, or zero.
  T step(double u) {
    const T v = std::isnan(u) ? T(0.0) : T(u) - a[0];
    covariance.step(!std::isnan(u));
    correct(a.data(), v);
    return v;
  }

  // Starting values, with each gap replaced by a neighbour. The choice shows only in values that
  // nothing in the data determines.
  static std::vector<double> stand_ins(Input head) {
    std::vector<double> filled(head.begin(), head.end());
    const auto known = std::ranges::find_if(head, [](double u) { return !std::isnan(u); });
    double last = known == head.end() ? 0.0 : *known;
    for (double& u : filled) last = u = std::isnan(u) ? last : u;
    return filled;
  }
};

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
