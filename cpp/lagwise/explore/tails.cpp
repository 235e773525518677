#include "lagwise/explore/tails.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace lagwise {
namespace {

using std::numbers::pi;

// log Γ by Stirling's series. The library's sets a global, which threads would race for.
double log_gamma(double x) {
  double product = 1;
  while (x < 10) product *= x++;
  const double series = (1 - ((1 - (2 / (7 * x * x))) / (30 * x * x))) / (12 * x);
  return ((x - 0.5) * std::log(x)) - x + std::log(std::sqrt(2 * pi) / product) + series;
}

// log I_x(a, b) = log[xᵃ (1 - x)ᵇ / (a B(a, b)) · Σ_k xᵏ (a + b)_k / (a + 1)_k]. The terms fall
// from the first if x is below the mean a / (a + b).
double log_incomplete_beta(double x, double a, double b) {
  double sum = 1, term = 1;
  for (int k = 0; term > 1e-12 * sum; ++k) {
    term *= x * (a + b + k) / (a + 1 + k);
    sum += term;
  }
  return (a * std::log(x)) + (b * std::log1p(-x)) + std::log(sum / a) + log_gamma(a + b) -
         log_gamma(a) - log_gamma(b);
}

// The statistic tends to Σ χ²₁ / λ_j over the zeros λ_j of a determinant D, and by Smirnov's
// formula its tail is
//
//   (1/π) Σ_k (-1)^(k+1) ∫ exp(-λx/2) / (λ sqrt(-D(λ))) dλ,  from λ_(2k-1) to λ_2k.
//
// About a mean D = sin u / u with λ = u². About a line D = 3 sin u (sin u - u cos u) / u⁴ with
// λ = 4u² (Nabeya and Tanaka 1988). Chebyshev's nodes absorb the poles at each integral's ends.
class SmirnovSum {
 public:
  static constexpr double kSmallest = 0.003;  // the tail is 1 to ten digits below this

  explicit SmirnovSum(bool about_line) {
    for (int k = 1; k <= kIntegrals; ++k) {
      const double from = (about_line ? k : (2 * k) - 1) * pi;
      const double to = about_line ? tangent_root(k) : from + pi;
      const int count = k == 1 ? 96 : 24;
      for (int i = 0; i < count; ++i) {
        const double angle = (i + 0.5) * pi / count;
        const double u = from + ((to - from) * (1 - std::cos(angle)) / 2);
        const double determinant =
            std::sin(u) *
            (about_line ? 3 * (std::sin(u) - (u * std::cos(u))) / std::pow(u, 4) : 1 / u);
        const double weight = (to - from) * std::sin(angle) / (count * u * std::sqrt(-determinant));
        nodes_.push_back({u * u * (about_line ? 2 : 0.5), k % 2 == 1 ? weight : -weight});
      }
    }
  }

  double operator()(double x) const {
    double sum = 0;
    for (const Node& node : nodes_) {
      if ((node.rate - nodes_.front().rate) * x > 30) break;
      sum += node.weight * std::exp(-node.rate * x);
    }
    return std::clamp(sum, 0.0, 1.0);
  }

 private:
  static constexpr int kIntegrals = 24;

  struct Node {
    double rate;
    double weight;
  };

  // The solution of tan u = u just above kπ.
  static double tangent_root(int k) {
    double u = (k + 0.5) * pi;
    for (int step = 0; step < 16; ++step) u = (k * pi) + std::atan(u);
    return u;
  }

  std::vector<Node> nodes_;
};

}  // namespace

double log_f_tail(double unexplained, double added, double left) {
  if (!(unexplained < 1)) return 0;
  const double x = std::max(unexplained, 1e-300), a = left / 2, b = added / 2;
  if (x < a / (a + b)) return log_incomplete_beta(x, a, b);
  return std::log1p(-std::exp(log_incomplete_beta(1 - x, b, a)));
}

double kpss_tail(double statistic, bool about_line) {
  static const SmirnovSum mean(false), line(true);
  if (statistic < SmirnovSum::kSmallest) return 1;
  return about_line ? line(statistic) : mean(statistic);
}

}  // namespace lagwise
