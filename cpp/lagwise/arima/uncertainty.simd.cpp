#include "lagwise/arima/uncertainty.hpp"

#include <list>

#include "lagwise/arima/design.hpp"
#include "lagwise/arima/level_filter.hpp"
#include "lagwise/arima/perturbed_filter.hpp"

namespace lagwise {
namespace {

// Without regressors every value is equally informative, and so many stand for all.
constexpr size_t kSample = 5000;
// The forecasts' derivatives come from so many last observations, plus eight times the state.
constexpr size_t kWindow = 500;
// Before any data, an ARMA coefficient has a standard deviation of about 1. This bounds the error
// of those that the data leave open.
constexpr double kPriorPrecision = 1;

// The position of the `count`-th last observation, or of the first.
size_t last_observations(Input y, size_t count) {
  size_t first = y.size();
  for (size_t t = y.size(); t-- > 0 && count > 0;) {
    if (std::isnan(y[t])) continue;
    first = t;
    --count;
  }
  return first;
}

// Replaces the lower triangle of A = R Rᵀ by R⁻¹. A direction without information gets no error.
void invert_root(Table<double> A) {
  for (size_t i = 0; i < A.rows; ++i) {
    const Output row = A[i];
    // The inverse so far takes this row of A to the row of R.
    double rest = row[i];
    const double least = 1e-12 * rest;
    for (size_t j = i; j-- > 0;) {
      double sum = 0;
      for (size_t k = 0; k <= j; ++k) sum += A[j][k] * row[k];
      row[j] = sum;
      rest -= sum * sum;
    }
    const double scale = rest > least ? 1 / std::sqrt(rest) : 0.0;
    for (size_t k = 0; k < i; ++k) {
      double sum = 0;
      for (size_t j = k; j < i; ++j) sum += row[j] * A[j][k];
      row[k] = scale > 0 ? -sum * scale : 0.0;
    }
    row[i] = scale;
  }
}

Output lanes_of(std::vector<Vec>& vectors) {
  return {reinterpret_cast<double*>(vectors.data()), vectors.size() * kLanes};
}

// Lane 0 filters the noise z - Xβ, in units of σ. Each of the next `moved_` lanes filters it with
// one coefficient moved by a small step. Each further lane filters one column of X, in units of
// its largest value: the forecast is linear in β, so that gives its derivative exactly.
template <class T>
class Derivatives {
 public:
  Derivatives(const Parameters& model, const std::vector<bool>& estimated, const Sources& sources,
              Input y, Table<const double> x, double step)
      : model_(model), y_(y), x_(x), delta_(differencing_terms(model.order)) {
    axes_.push_back({0, 1.0});
    for (size_t i = 0; i < sources.free.size(); ++i) {
      if (static_cast<size_t>(sources.free[i]) >= model.order.coefficients()) break;
      axes_.push_back({1 + i, 1.0});
    }
    moved_ = axes_.size() - 1;
    for (size_t j = 0; j < estimated.size(); ++j) {
      if (estimated[j]) add_column(j, 1 + sources.free.size() + j);
    }
    const size_t passes = ((axes_.size() - 1) / kLanes) + 1;
    for (auto* each : {&input_, &slopes_, &log_slopes_, &per_step_}) each->assign(passes, Vec(0.0));
    std::fill_n(&lanes_of(per_step_)[1], moved_, 1 / step);
    std::vector<Vec> coefficients(model.order.coefficients());
    for (size_t pass = 0; pass < passes; ++pass) {
      std::copy_n(model.coefficients.begin(), coefficients.size(), coefficients.begin());
      for (size_t a = std::max(pass * kLanes, size_t{1}); a <= moved_ && a / kLanes == pass; ++a) {
        const auto i = static_cast<size_t>(sources.free[a - 1]);
        lanes_of(coefficients)[(i * kLanes) + (a % kLanes)] += step;
      }
      filters_.emplace_back(model.order, coefficients.data(), delta_);
    }
  }

  // Filters from position `first` to the last observation.
  void filter(size_t first, bool inform) {
    const size_t stop = std::min(last_observations(y_, 1) + 1, y_.size()), k = axes_.size(),
                 passes = input_.size();
    information_.assign(inform ? (k + 1) * passes : 0, Vec(0.0));
    const auto noise = [&](size_t t) { return model_.scale(y_[t]) - model_.level(t, x_[t]); };
    // Differences ignore the level, which would otherwise take up the derivatives' digits.
    const double level = model_.order.lost() > 0 && first < stop ? noise(stop - 1) : 0.0;
    size_t missed = 0;
    for (size_t t = first; t < stop; ++t) {
      const bool observed = !std::isnan(y_[t]);
      if (observed) {
        read(t, x_[t], (noise(t) - level) / model_.sigma);
      } else {
        std::ranges::fill(input_, Vec(kMissing));
      }
      for (size_t pass = 0; auto& each : filters_) each.step(input_[pass++], observed);
      if (inform && !std::isnan(filters_.front().error.first())) add_information(missed);
      missed = observed ? 0 : missed + 1;
    }
    for (auto& each : filters_) each.freeze();
  }

  // From the information of the values filtered, each of which stands for `weight` values.
  void find_sources(double weight, Table<double> out) {
    const size_t k = axes_.size() - 1, stride = input_.size() * kLanes;
    const Table<double> sums{lanes_of(information_).data(), k + 2, stride};
    const Input drift = sums[k + 1].subspan(1);  // Σ ∂log F, which σ² makes up for
    const double count = std::max(count_, 1.0);
    std::vector<double> memory(k * k);
    const Table<double> root{memory.data(), k, k};
    for (size_t i = 0; i < k; ++i) {
      for (size_t j = 0; j <= i; ++j) {
        root[i][j] = weight * (sums[i + 1][j + 1] - (drift[i] * drift[j] / (2 * count)));
      }
      if (i < moved_) root[i][i] += kPriorPrecision;
    }
    invert_root(root);
    for (size_t i = 0; i < k; ++i) {
      const Output source = out[axes_[i + 1].slot - 1];
      for (size_t j = 0; j <= i; ++j) {
        source[axes_[j + 1].slot] = root[i][j] * axes_[j + 1].unit;
        source[0] -= root[i][j] * drift[j] / count;
      }
    }
  }

  void forecast(Table<const double> future, Table<double> sources, const ForecastErrors& out) {
    const size_t lead = y_.size() - 1 - last_observations(y_, 1);
    for (size_t h = 0; h < lead; ++h) predict();
    for (size_t h = 0; h < future.rows; ++h) {
      predict();
      read(y_.size() + h, future[h], 0.0);
      const Vec base(filters_.front().prediction.first());
      for (size_t pass = 0; const auto& each : filters_) {
        slopes_[pass] = slope(pass, each.prediction - input_[pass], base);
        ++pass;
      }
      out.variance[h] = spread(sources, 0.0, [&](size_t source, double effect) {
        if (out.effects.rows > 0) out.effects[source][h] = effect;
      });
    }
    // The forecast's variance is σ² F Σ ψ².
    for (auto& each : filters_) each.shock();
    std::vector<Vec> squares(input_.size(), Vec(1.0));
    for (size_t h = 0; h < lead + future.rows; ++h) {
      const Vec base((squares[0] * filters_.front().variance).first());
      predict();
      for (size_t pass = 0; const auto& each : filters_) {
        slopes_[pass] = finite(((squares[pass] * each.variance / base) - 1.0) * per_step_[pass]);
        squares[pass] += each.prediction * each.prediction;
        ++pass;
      }
      if (h >= lead) out.log_variance[h - lead] = spread(sources, 1.0, [](auto...) {});
    }
  }

 private:
  // A lane's parameter: its column among the sources, and the change that is 1 in the lane.
  struct Axis {
    size_t slot;
    double unit;
    size_t column = 0;
    double scale = 1;
  };

  double regressor(size_t t, Input row, size_t j) const {
    return j == 0 ? model_.order.trend(t) : row[j - 1];
  }

  void add_column(size_t j, size_t slot) {
    double most = j == 0 ? 1.0 : 0.0;
    for (size_t t = 0; j > 0 && t < y_.size(); ++t) {
      if (std::abs(x_[t][j - 1]) > most) most = std::abs(x_[t][j - 1]);
    }
    const double scale = most > 1e-290 ? 1 / most : 1.0;
    axes_.push_back({slot, model_.sigma * scale, j, scale});
  }

  void read(size_t t, Input row, double noise) {
    std::ranges::fill(input_, Vec(noise));
    for (size_t a = 1 + moved_; a < axes_.size(); ++a) {
      lanes_of(input_)[a] = regressor(t, row, axes_[a].column) * axes_[a].scale;
    }
  }

  void predict() {
    for (auto& each : filters_) each.step(Vec(kMissing), false);
  }

  static Vec finite(Vec x) { return xsimd::select(xsimd::abs(x) < kInfinity, x, Vec(0.0)); }

  // The derivatives of a quantity that is linear in the noise, from its values in the lanes.
  Vec slope(size_t pass, Vec values, Vec base) const {
    return finite(xsimd::select(per_step_[pass] > 0.0, (values - base) * per_step_[pass], -values));
  }

  // After `missed` gaps an innovation's variance is larger by the sum of so many ψ².
  double after_gaps(size_t missed) {
    if (missed >= squares_.size()) {
      const Arma<double> arma = process_of<double>(model_);
      squares_ = arma.response(arma.level_terms(delta_), std::vector{1.0}, 2 * (missed + 1));
      double sum = 0;
      for (double& psi : squares_) psi = sum += psi * psi;
    }
    return squares_[missed];
  }

  void add_information(size_t missed) {
    const size_t k = axes_.size(), passes = input_.size();
    const Vec error(filters_.front().error.first());
    const double variance = filters_.front().variance.first(), inverse = 1 / variance;
    const double weight = missed > 0 ? inverse / after_gaps(missed) : inverse;
    for (size_t pass = 0; const auto& each : filters_) {
      slopes_[pass] = slope(pass, each.error, error);
      log_slopes_[pass] = finite((each.variance - variance) * per_step_[pass] * inverse);
      information_[(k * passes) + pass] += log_slopes_[pass];
      ++pass;
    }
    for (size_t i = 1; i < k; ++i) {
      const Vec v(lanes_of(slopes_)[i] * weight), f(lanes_of(log_slopes_)[i] / 2);
      for (size_t pass = 0; pass <= i / kLanes; ++pass) {
        Vec& sum = information_[(i * passes) + pass];
        sum = add_product(v, slopes_[pass], add_product(f, log_slopes_[pass], sum));
      }
    }
    ++count_;
  }

  // The variance of a quantity that has the derivatives `slopes_`, and `of_scale` in log σ².
  template <class Report>
  double spread(Table<double> sources, double of_scale, const Report& report) {
    const Output slopes = lanes_of(slopes_);
    for (size_t a = 1 + moved_; a < axes_.size(); ++a) slopes[a] /= axes_[a].unit;
    double sum = 0;
    for (size_t i = 1; i < axes_.size(); ++i) {
      const Input source = sources[axes_[i].slot - 1];
      double effect = of_scale * source[0];
      for (size_t a = 1; a <= i; ++a) effect += source[axes_[a].slot] * slopes[a];
      report(axes_[i].slot - 1, effect);
      sum += effect * effect;
    }
    return sum;
  }

  const Parameters& model_;
  Input y_;
  Table<const double> x_;
  Terms<double> delta_;
  std::vector<Axis> axes_;
  size_t moved_ = 0;
  std::list<PerturbedFilter<T>> filters_;
  std::vector<Vec> input_, slopes_, log_slopes_;
  std::vector<Vec> per_step_;     // 1 / step in the moved lanes, else zero
  std::vector<Vec> information_;  // its lower triangle, and then Σ ∂log F
  std::vector<double> squares_;
  double count_ = 0;
};

template <class Work>
void with_derivatives(const Parameters& model, const std::vector<bool>& estimated,
                      const Sources& sources, Input y, Table<const double> x, const Work& work) {
  with_enough_precision(model, y.size(), [&]<class T>(const Arma<T>& arma) {
    using Lanes = std::conditional_t<std::is_same_v<T, double>, Vec, DoubleDouble<Vec>>;
    // The step must not leave the stationary region.
    const double step = std::clamp(1e-2 / rounded(arma.ar_gain), 1e-13, 1e-6);
    Derivatives<Lanes> derivatives(model, estimated, sources, y, x, step);
    work(derivatives);
  });
}

}  // namespace

template <Isa>
void estimation_errors(const Parameters& model, const std::vector<bool>& estimated, Input y,
                       Table<const double> x, const Sources& out) {
  const size_t sample = x.columns > 0 ? y.size() : kSample + (8 * model.order.level_rank());
  const size_t first = last_observations(y, sample), lost = model.order.lost();
  const auto counted = [lost](Input values) {
    const auto gaps = std::ranges::count_if(values, [](double v) { return std::isnan(v); });
    return static_cast<double>(std::max(values.size() - static_cast<size_t>(gaps), lost + 1) -
                               lost);
  };
  with_derivatives(model, estimated, out, y, x, [&](auto& derivatives) {
    derivatives.filter(first, true);
    derivatives.find_sources(counted(y) / counted(y.subspan(first)), out.table);
  });
}

template <Isa isa>
void forecast_errors(const Parameters& model, const std::vector<bool>& estimated, Input y,
                     Table<const double> x, Table<const double> future, const Sources& sources,
                     bool estimate, const ForecastErrors& out) {
  const size_t first = last_observations(y, kWindow + (8 * model.order.level_rank()));
  if (first == y.size()) return;
  const bool at_once = estimate && trimmed(y.first(first)).empty();
  if (estimate && !at_once) estimation_errors<isa>(model, estimated, y, x, sources);
  with_derivatives(model, estimated, sources, y, x, [&](auto& derivatives) {
    derivatives.filter(first, at_once);
    if (at_once) derivatives.find_sources(1.0, sources.table);
    derivatives.forecast(future, sources.table, out);
  });
}

template void estimation_errors<kTarget>(const Parameters&, const std::vector<bool>&, Input,
                                         Table<const double>, const Sources&);
template void forecast_errors<kTarget>(const Parameters&, const std::vector<bool>&, Input,
                                       Table<const double>, Table<const double>, const Sources&,
                                       bool, const ForecastErrors&);

}  // namespace lagwise
