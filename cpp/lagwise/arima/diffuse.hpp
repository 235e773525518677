// What is not known at all: the gaps among the d + sD values that differencing starts from.
//
// Each such gap adds an unknown multiple of a solution of Δ x = 0 to the series. An observation
// that one of them touches says nothing about the ARMA process; it only fixes that unknown. This
// is the exact diffuse start, and it does not depend on the coefficients.
#pragma once

#include <vector>

#include "lagwise/arima/order.hpp"

namespace lagwise {

class Diffuse {
 public:
  struct Unknown {
    size_t gap;                // its position among the starting values
    std::vector<double> path;  // its effect on the current value and the r after it
  };
  // An unknown that was fixed. The others have had `shares` of it taken out of them.
  struct Fixed {
    size_t index = 0;
    double pivot = 0;
    std::vector<double> gain;  // the next r values move by this times the innovation
    std::vector<double> shares;
  };

  Diffuse() = default;
  // `head` is the first d + sD values; the current value is the one after them.
  Diffuse(const Order& order, Input head);

  const std::vector<Unknown>& unknowns() const { return unknowns_; }
  bool touches_current() const;
  // Takes the current value as observed. Only where `touches_current()`.
  const Fixed& fix();
  void advance();

  static constexpr double kNegligible = 1e-8;

 private:
  Terms<double> delta_;
  std::vector<Unknown> unknowns_;
  Fixed fixed_;
};

}  // namespace lagwise
