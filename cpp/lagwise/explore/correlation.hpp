// Correlation of a series with its own past, and with another series.
//
// Missing values keep their positions, and sums run over the pairs that were observed. What is
// undefined, as for a constant series, comes out as NaN.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// out[k] = Σ (y[t] - ȳ)(y[t - k] - ȳ) / n, where n counts the observed values.
void autocovariance(Input y, Output out);

// The autocovariances over the variance. Returns n.
size_t autocorrelation(Input y, Output out);

// The last coefficient of the best linear predictor from k lags, by Durbin and Levinson's
// recursion on the autocorrelations. Returns n.
size_t partial_autocorrelation(Input y, Output out);

// The same recursion, in place: autocorrelations in, partial autocorrelations out.
void durbin_levinson(Output correlations);

// out[k] = first sqrt(1 + 2 Σ r[j]²) over 0 < j < k: the spread of r[k] if no correlation reaches
// as far as lag k (Bartlett), where `first` is that of r[1]. Correlations not given count as zero.
void bartlett_band(Input correlations, double first, Output out);

// out[k] = the number of times that y[t] and y[t - k] are both observed, given out[0].
void count_pairs(Input y, size_t observed, Output out);

// out[k] = Pearson's correlation of the pairs (y[t], y[t - k]), each side about its own mean.
size_t pearson_autocorrelation(Input y, Output out);

// out[last + k] = the correlation of x[t - k] with y[t], about the means of the whole series, for
// k from -last to last.
void cross_correlation(Input x, Input y, Output out);

// out[k] = Σ p(i, j) log(p(i, j) / (p(i) p(j))) over the classes i of t and j of t - k, in nats.
// A value's class is the number of `edges` below it.
void mutual_information(Input y, Input edges, Output out);

}  // namespace lagwise
