#include "lagwise/forecast/arima_grid.hpp"

#include <algorithm>
#include <cmath>

namespace lagwise::forecast {
namespace {

// A covariance matrix of the two states.
struct Covariance {
  double level, both, second;
};

struct Model {
  Family family;
  // The variances of ε, η and ζ over σ²; and that of the first b.
  double noise, level_variance, second_variance, prior;
  // The place of φ in kDecays; beyond them, φ = 1.
  size_t decay = kDecays.size();

  double phi() const { return decay < kDecays.size() ? kDecays[decay] : 1; }
  double m() const { return family >= Family::reverting ? 1 : 0; }
  double c() const { return 1 - m(); }

  Covariance predicted(const Covariance& p) const {
    return {p.level + (c() * ((2 * p.both) + p.second)) + level_variance,
            phi() * (p.both + (c() * p.second)), (phi() * phi() * p.second) + second_variance};
  }
  double variance(const Covariance& p) const {
    return p.level + (m() * ((2 * p.both) + p.second)) + noise;
  }
};

std::vector<Model> grid_of_models() {
  std::vector<Model> models;
  const auto fading = [&](Family family, double noise, double level, double second, size_t decay) {
    const double stationary = second / (1 - (kDecays[decay] * kDecays[decay]));
    models.push_back({family, noise, level, second, stationary, decay});
  };
  for (const double ratio : {0.0, 0.002, 0.01, 0.04, 0.15, 0.5, 2.0, 1e3}) {
    models.push_back({Family::level, 1, ratio, 0, 0});
  }
  for (const double ratio : {0.0, 0.01, 0.1, 0.5, 2.0, 1e3}) {
    for (const double size : {0.1, 30.0}) {
      models.push_back({Family::drift, 1, ratio, 0, size * (ratio + 0.01)});
    }
  }
  for (const size_t decay : {1, 3, 4, 6}) {
    fading(Family::damped, 0, 0, 1, decay);
    fading(Family::damped, 0.1, 1, decay < 4 ? 1 : 0.1, decay);
    fading(Family::damped, 1, 0.3, decay < 4 ? 0.2 : 0.01, decay);
  }
  fading(Family::damped, 1, 0.01, 0.001, 5);
  fading(Family::damped, 1, 0, 1e-4, 6);
  fading(Family::damped, 0, 1, 0.01, 6);
  fading(Family::damped, 1, 0, 1, 5);
  for (const size_t decay : {1, 3, 5}) {
    for (const double noise : {0.0, 1.5}) {
      for (const double level : {0.01, 0.1}) fading(Family::reverting, noise, level, 1, decay);
    }
  }
  for (size_t decay = 0; decay < kDecays.size(); ++decay) {
    for (const double noise : {0.0, 3.0}) fading(Family::stationary, noise, 0, 1, decay);
  }
  return models;
}

struct Tables {
  Tables() : models(grid_of_models()), covariances(kLongestFit), powers(kFaded) {
    require(models.size() == kModels, "the grid has the wrong size");
    gains.steps.resize(kLongestFit);
    for (size_t i = 0; i < kModels; ++i) tabulate(i);
    for (size_t h = 0; h < kFaded; ++h) {
      for (size_t j = 0; j < kDecays.size(); ++j) {
        powers[h][j] = h + 1 < kFaded ? std::pow(kDecays[j], static_cast<double>(h)) : 0;
      }
    }
  }

  // The Kalman recursion. The level is diffuse, so the first value fixes it, given b and ε.
  void tabulate(size_t i) {
    const Model& model = models[i];
    gains.m[i] = static_cast<float>(model.m());
    gains.c[i] = static_cast<float>(model.c());
    gains.phi[i] = static_cast<float>(model.phi());
    const double shared = model.m() * model.prior;
    Covariance p = covariances[0][i] = {model.noise + shared, -shared, model.prior};
    double log_variances = 0;
    for (size_t t = 1; t < kLongestFit; ++t) {
      p = model.predicted(p);
      const double f = model.variance(p);
      const double level = (p.level + (model.m() * p.both)) / f;
      const double second = (p.both + (model.m() * p.second)) / f;
      p = {p.level - (level * level * f), p.both - (level * second * f),
           p.second - (second * second * f)};
      covariances[t][i] = p;
      log_variances += std::log(f);
      Gains::Step& step = gains.steps[t];
      step.level[i] = static_cast<float>(level);
      step.second[i] = static_cast<float>(second);
      step.precision[i] = static_cast<float>(1 / f);
      step.log_variances[i] = static_cast<float>(log_variances);
    }
  }

  // From this step on, every fading term is taken as zero.
  static constexpr size_t kFaded = 1600;
  std::vector<Model> models;
  Gains gains{};
  std::vector<std::array<Covariance, kModels>> covariances;
  std::vector<std::array<double, kDecays.size()>> powers;
};

const Tables& tables() {
  static const Tables kTables;
  return kTables;
}

bool belongs(const Model& model, Family family) {
  return family == Family::all || family == model.family;
}

}  // namespace

double ForecastFunction::operator()(Position h) const {
  const auto& powers = tables().powers[std::min<size_t>(h, Tables::kFaded - 1)];
  double value = constant + (slope * static_cast<double>(h));
  for (size_t j = 0; j < fading.size(); ++j) value += fading[j] * powers[j];
  return value;
}

ArimaGrid::ArimaGrid(Input y) : size_(y.size()), origin_(y.front()), unit_(1e-12) {
  require(!y.empty() && size_ <= kLongestFit && !std::isnan(origin_), "cannot filter these values");
  for (const double value : y) unit_ = std::max(unit_, std::abs(value - origin_));
  std::array<float, kLongestFit> scaled;
  const double shrink = 1 / unit_;
  for (size_t t = 0; t < size_; ++t) scaled[t] = static_cast<float>((y[t] - origin_) * shrink);
  dispatch([&]<Isa isa> { filter_grid<isa>(tables().gains, {scaled.data(), size_}, filtered_); });
}

ForecastFunction ArimaGrid::forecast(Family family) const {
  const std::vector<Model>& models = tables().models;
  ForecastFunction f;
  double total = 0;
  for (size_t i = 0; i < kModels; ++i) {
    const Model& model = models[i];
    if (!belongs(model, family)) continue;
    const double weight = filtered_.likelihood[i], b = weight * filtered_.second[i];
    total += weight;
    f.constant += weight * filtered_.level[i];
    if (model.decay == kDecays.size()) {
      f.slope += b;
      continue;
    }
    const double limit = model.c() * b / (1 - model.phi());  // Σ φ^j b
    f.constant += limit;
    f.fading[model.decay] += (model.m() * b) - limit;
  }
  const double factor = unit_ / total;
  f.constant = origin_ + (factor * f.constant);
  f.slope *= factor;
  for (double& term : f.fading) term *= factor;
  return f;
}

double ArimaGrid::probability(Family family) const {
  double part = 0, total = 0;
  for (size_t i = 0; i < kModels; ++i) {
    part += belongs(tables().models[i], family) ? filtered_.likelihood[i] : 0;
    total += filtered_.likelihood[i];
  }
  return part / total;
}

std::vector<double> ArimaGrid::spreads(std::span<const Position> steps) const {
  std::vector<double> variances(steps.size());
  double total = 0;
  for (size_t i = 0; i < kModels; ++i) {
    const double weight = filtered_.likelihood[i];
    if (weight < 0.01) continue;
    total += weight;
    const Model& model = tables().models[i];
    Covariance p = tables().covariances[size_ - 1][i];
    Position h = 0;
    for (size_t j = 0; j < steps.size(); ++j) {
      for (; h < steps[j]; ++h) {
        p = model.predicted(p);
        if (std::abs(p.both) < 1e-100) p.both = 0;  // subnormal numbers are slow
      }
      variances[j] += weight * filtered_.variance[i] * model.variance(p);
    }
  }
  for (double& variance : variances) variance = unit_ * std::sqrt(variance / total);
  return variances;
}

}  // namespace lagwise::forecast
