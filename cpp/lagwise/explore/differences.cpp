#include "lagwise/explore/differences.hpp"

#include <algorithm>
#include <numeric>

namespace lagwise {

std::vector<size_t> Differencing::lags() const {
  std::vector<size_t> lags(seasonal_d, period);
  lags.resize(seasonal_d + d, 1);
  return lags;
}

void difference(Input y, Differencing differencing, Output out) {
  if (differencing.span() == 0) std::ranges::copy(y, out.begin());
  for (const size_t lag : differencing.lags()) {
    const size_t count = y.size() - std::min(lag, y.size());
    for (size_t t = 0; t < count; ++t) out[t] = y[t + lag] - y[t];
    y = out.first(count);
  }
}

std::vector<double> difference(Input y, Differencing differencing) {
  std::vector<double> w(y.size());
  difference(y, differencing, w);
  w.resize(y.size() - std::min(differencing.span(), y.size()));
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
    if (lag == 1) {  // the sum stays in a register
      const Output sums = y.subspan(start - 1);
      std::partial_sum(sums.begin(), sums.end(), sums.begin());
    } else {
      for (size_t t = start; t < y.size(); ++t) y[t] += y[t - lag];
    }
    start -= lag;
  }
  std::ranges::copy(head, y.begin());
}

}  // namespace lagwise
