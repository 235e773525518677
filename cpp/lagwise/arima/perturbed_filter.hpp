// The fast filter of an undifferenced series, with another model or another series in each lane.
//
// A gap is replaced by its prediction while the gains move on as if it had been observed. That is
// not exact, but it serves for derivatives, and it keeps a step at O(r).
#pragma once

#include <bit>

#include "lagwise/arima/chandrasekhar.hpp"

namespace lagwise {
inline namespace LAGWISE_TARGET {

template <class T>
class PerturbedFilter {
 public:
  // Of the last step. The error is NaN if the value, or one that it is differenced with, is
  // unknown.
  Vec prediction, error, variance;

  PerturbedFilter(const Order& order, const Vec* coefficients, const Terms<double>& delta)
      : arma_(assigned(order, coefficients)),
        gains_(arma_, memory_),
        delta_(delta),
        state_(gains_.r, T(0.0)),
        levels_(std::bit_ceil(order.lost() + 1), Vec(kMissing)) {}
  PerturbedFilter(const PerturbedFilter&) = delete;
  PerturbedFilter& operator=(const PerturbedFilter&) = delete;

  // Takes one value, which is NaN in all lanes or in none.
  void step(Vec value, bool observed) {
    const size_t mask = levels_.size() - 1;
    Vec level(0.0);
    for (const auto& [weight, lag] : delta_) {
      level = add_product(Vec(weight), levels_[(position_ - lag) & mask], level);
    }
    prediction = level + rounded(state_[0]);
    error = (value - level) - rounded(state_[0]);
    variance = rounded(gains_.F);
    levels_[position_++ & mask] = observed ? value : prediction;
    if (position_ <= arma_.order.lost()) return;
    const T surprise(xsimd::select(xsimd::isnan(error), Vec(0.0), error));
    update_state(state_.data(), gains_.r, extend(gains_.ar, state_.data() + gains_.r), gains_.K,
                 surprise * gains_.inverse);
    if (steady_) return;
    gains_.advance();
    steady_ = position_ % kStretch == 0 && gains_.steady();
  }

  // Keeps the gains as they are from now on.
  void freeze() { steady_ = true; }

  // Forgets the series and takes one unit innovation. Further predictions are then the ψ weights.
  void shock() {
    std::ranges::fill(state_, T(0.0));
    std::ranges::fill(levels_, Vec(0.0));
    step(Vec(1.0), true);
  }

 private:
  static Arma<T> assigned(const Order& order, const Vec* coefficients) {
    Arma<T> arma;
    arma.assign(order, coefficients);
    return arma;
  }

  Arma<T> arma_;
  std::vector<T> memory_;
  Gains<T> gains_;
  const Terms<double>& delta_;
  std::vector<T> state_;
  std::vector<Vec> levels_;  // a ring of the last d + sD values
  size_t position_ = 0;
  bool steady_ = false;
};

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
