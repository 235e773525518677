#include "lagwise/arima/diffuse.hpp"

#include <cmath>

namespace lagwise {
namespace {

void append_next(const Terms<double>& delta, std::vector<double>& path) {
  double next = 0;
  for (const auto& [weight, lag] : delta) next += weight * path[path.size() - lag];
  path.push_back(next);
}

double current_effect(const Diffuse::Unknown& unknown) { return std::abs(unknown.path[0]); }

}  // namespace

Diffuse::Diffuse(const Order& order, Input head) {
  for (size_t gap = 0; gap < head.size(); ++gap) {
    if (!std::isnan(head[gap])) continue;
    if (delta_.empty()) delta_ = differencing_terms(order);
    std::vector<double> path(head.size());
    path[gap] = 1;
    for (size_t i = 0; i <= order.level_rank(); ++i) append_next(delta_, path);
    path.erase(path.begin(), path.begin() + std::ssize(head));
    unknowns_.push_back({gap, std::move(path)});
  }
}

bool Diffuse::touches_current() const {
  return std::ranges::any_of(unknowns_, [](auto& u) { return current_effect(u) > kNegligible; });
}

const Diffuse::Fixed& Diffuse::fix() {
  const auto chosen = std::ranges::max_element(unknowns_, {}, current_effect);
  const std::vector<double> path = std::move(chosen->path);
  fixed_ = {static_cast<size_t>(chosen - unknowns_.begin()), path[0], {}, {}};
  unknowns_.erase(chosen);
  for (size_t i = 1; i < path.size(); ++i) fixed_.gain.push_back(path[i] / path[0]);
  for (Unknown& other : unknowns_) {
    const double share = fixed_.shares.emplace_back(other.path[0] / path[0]);
    for (size_t i = 0; share != 0 && i < path.size(); ++i) {
      const double left = other.path[i] - (share * path[i]);
      other.path[i] = std::abs(left) > kNegligible ? left : 0.0;
    }
  }
  return fixed_;
}

void Diffuse::advance() {
  for (Unknown& unknown : unknowns_) {
    unknown.path.erase(unknown.path.begin());
    append_next(delta_, unknown.path);
  }
}

}  // namespace lagwise
