#include "lagwise/differences.hpp"

#include <algorithm>

namespace lagwise {

std::vector<size_t> Differencing::lags() const {
  std::vector<size_t> lags(seasonal_d, period);
  lags.resize(seasonal_d + d, 1);
  return lags;
}

std::vector<double> difference(Input y, Differencing differencing) {
  std::vector<double> w(y.begin(), y.end());
  for (const size_t lag : differencing.lags()) {
    const size_t count = w.size() - std::min(lag, w.size());
    for (size_t t = 0; t < count; ++t) w[t] = w[t + lag] - w[t];
    w.resize(count);
  }
  return w;
}

// Differencing the head in place leaves, before position `start`, the first values of each
// intermediate series. Running sums then undo one factor at a time.
void integrate(Input w, Input head, Differencing differencing, Output y) {
  require(head.size() == differencing.span(), "the head must hold the values used up");
  std::ranges::copy(w, std::ranges::copy(head, y.begin()).out);
  std::vector<size_t> lags = differencing.lags();
  size_t start = 0;
  for (const size_t lag : lags) {
    start += lag;
    for (size_t t = head.size(); t-- > start;) y[t] -= y[t - lag];
  }
  std::ranges::reverse(lags);
  for (const size_t lag : lags) {
    for (size_t t = start; t < y.size(); ++t) y[t] += y[t - lag];
    start -= lag;
  }
  std::ranges::copy(head, y.begin());
}

}  // namespace lagwise
