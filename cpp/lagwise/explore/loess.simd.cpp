#include "lagwise/explore/loess.hpp"

#include <algorithm>
#include <cmath>

#include "lagwise/simd/lanes.hpp"

namespace lagwise::kernel {
namespace {

// A wider window is fitted at this many places along its width and interpolated between them, so
// that the cost does not grow with the window.
constexpr size_t kFitsPerWindow = 200;
constexpr size_t kWidestExactWindow = 1001;

Vec tricube(Vec ratio) {
  const Vec inner = xsimd::max(1.0 - (ratio * ratio * xsimd::abs(ratio)), Vec(0.0));
  return inner * inner * inner;
}

class LocalFit {
 public:
  LocalFit(const Observations& points, Smoother smoother)
      : points_(points), smoother_(smoother), size_(std::min(smoother.window, points.count)) {}

  // Slides the neighbourhood forward to the points nearest to `now`.
  void move_to(double now) {
    now_ = now;
    const auto& time = points_.time;
    while (left_ + size_ < points_.count && time[left_ + size_] - now < now - time[left_]) ++left_;
  }

  double value() const { return fit(points_.weighted); }

  // Whether this neighbourhood and the next ones, a vector's worth, are symmetric and unbroken.
  // A line and a constant then give the same fit: one fixed weighted average.
  bool regular() const {
    const size_t last = left_ + smoother_.window + kLanes - 2;
    const size_t half = smoother_.window / 2;
    return !points_.weighted && last < points_.count &&
           points_.time[left_] == now_ - static_cast<double>(half) &&
           points_.time[last] == now_ + static_cast<double>(half + kLanes - 1);
  }

  // The fits of those neighbourhoods. Afterwards the last of them is the current one.
  Vec regular_values() {
    if (average_.empty()) make_average();
    const double* const values = &points_.value[left_];
    const size_t half = smoother_.window / 2;
    Vec sum = Vec::load_unaligned(values + half) * average_[0];
    for (size_t j = 1; j < half; ++j) {
      const Vec pair =
          Vec::load_unaligned(values + half - j) + Vec::load_unaligned(values + half + j);
      sum = xsimd::fma(pair, Vec(average_[j]), sum);
    }
    left_ += kLanes - 1;
    return sum;
  }

 private:
  void make_average() {
    const size_t half = smoother_.window / 2;
    average_.resize(half);
    for (size_t j = 0; j < half; j += kLanes) {
      store(tricube((lane_numbers() + static_cast<double>(j)) / static_cast<double>(half)),
            average_, j);
    }
    double total = -average_[0];
    for (const double weight : average_) total += 2 * weight;
    for (double& weight : average_) weight /= total;
  }

  double fit(bool weighted) const {
    const size_t shortfall = (smoother_.window - size_) / 2;
    const double reach =
        std::max(now_ - points_.time[left_], points_.time[left_ + size_ - 1] - now_) +
        static_cast<double>(shortfall);
    const Vec per_reach(1 / reach);
    Vec w(0.0), wy(0.0), wx(0.0), wxx(0.0), wxy(0.0);
    for (size_t i = left_; i < left_ + size_; i += kLanes) {
      const Vec x = (Vec::load_unaligned(&points_.time[i]) - now_) * per_reach;
      const Vec y = Vec::load_unaligned(&points_.value[i]);
      const Vec weight =
          weighted ? tricube(x) * Vec::load_unaligned(&points_.weight[i]) : tricube(x);
      const Vec moment = weight * x;
      w += weight;
      wy += weight * y;
      wx += moment;
      wxx += moment * x;
      wxy += moment * y;
    }
    const double total = xsimd::reduce_add(w);
    if (weighted && total < 1e-12) return fit(false);
    const double level = xsimd::reduce_add(wy) / total;
    if (!smoother_.linear) return level;
    const double moment = xsimd::reduce_add(wx);
    const double spread = xsimd::reduce_add(wxx) - (moment * moment / total);
    if (spread <= 1e-6 * total) return level;
    return level - ((xsimd::reduce_add(wxy) - (moment * level)) * moment / (spread * total));
  }

  const Observations& points_;
  Smoother smoother_;
  size_t size_;
  size_t left_ = 0;
  double now_ = 0;
  std::vector<double> average_;  // its weights, from the centre outwards
};

void interpolated_loess(LocalFit& fit, size_t jump, double start, Output out) {
  fit.move_to(start);
  out[0] = fit.value();
  for (size_t from = 0; from + 1 < out.size(); from += jump) {
    const size_t to = std::min(from + jump, out.size() - 1);
    fit.move_to(start + static_cast<double>(to));
    out[to] = fit.value();
    bridge(out, from, to);
  }
}

}  // namespace

template <Isa>
void loess(const Observations& points, Smoother smoother, double start, Output out) {
  require(smoother.window >= 3 && smoother.window % 2 == 1, "the window must be odd, from 3");
  if (points.count == 0) {
    std::ranges::fill(out, kMissing);
    return;
  }
  LocalFit fit(points, smoother);
  if (const size_t width = std::min(smoother.window, points.count); width > kWidestExactWindow) {
    interpolated_loess(fit, width / kFitsPerWindow, start, out);
    return;
  }
  for (size_t i = 0; i < out.size();) {
    fit.move_to(start + static_cast<double>(i));
    if (fit.regular()) {
      store(fit.regular_values(), out, i);
      i += kLanes;
    } else {
      out[i++] = fit.value();
    }
  }
}

template void loess<kTarget>(const Observations&, Smoother, double, Output);

}  // namespace lagwise::kernel
