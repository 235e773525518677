// Upper tail probabilities of the test statistics that the core acts on by itself.
#pragma once

namespace lagwise {

// The log p-value of the F test in which `added` terms shrink a sum of squares to the fraction
// `unexplained`, and leave `left` degrees of freedom.
double log_f_tail(double unexplained, double added, double left);

// The p-value of a KPSS statistic in a long series, about a mean or about a line.
double kpss_tail(double statistic, bool about_line);

}  // namespace lagwise
