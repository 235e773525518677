#include "lagwise/arima/anomalies.hpp"

#include <array>
#include <utility>

#include "lagwise/arima/stepwise.hpp"

namespace lagwise {
namespace {

using Column = std::vector<double>;
constexpr std::array<double, 3> kFading{0.0, 1.0, 0.7};
using ByKind = std::array<Column, kFading.size()>;
// A long series is searched in blocks of this length or of three margins, with a margin on each
// side.
constexpr size_t kBlock = 1500;
// Effects enter at a lower score than they need to stay, so that several cannot mask each other.
constexpr double kEntry = 0.75;
// Where kinds fit about equally, as they do at the last value, the answer is a spike.
constexpr double kSpikeAdvantage = 1.03;

struct Effect {
  size_t position, kind;
};

// The filter as a linear map W from a series to standardised innovations, with Wᵀ W = Σ⁻¹.
// Its state moves by a' = (T - k e₀ᵀ) a + k x, so sums over the future run backwards through the
// transpose (de Jong and Penzer 1998).
class Whitener {
 public:
  explicit Whitener(GainHistory history) : h_(std::move(history)), n_(h_.weights.size()) {}

  Column apply(Column x) const {
    Column a(h_.r + 1);
    size_t t = 0;
    // The state stays zero until an effect begins.
    for (; t < n_ && !(std::abs(x[t]) > 0); ++t) x[t] = 0;
    for (; t < n_; ++t) {
      const double v = std::isnan(x[t]) ? 0.0 : x[t] - a[0];
      x[t] = v * std::sqrt(h_.weights[t]);
      a[h_.r] = 0;
      for (const auto& [weight, lag] : h_.ar) a[h_.r] += weight * a[h_.r - lag];
      for (size_t i = 0; i < h_.r; ++i) a[i] = a[i + 1] + (gain(t)[i] * v);
    }
    return x;
  }

  // (W x)ᵀ e for the effect x of each kind at each position.
  ByKind products(const Column& e) const {
    ByKind sums;
    sums.fill(Column(n_ + 1));
    Column rho(h_.r);
    for (size_t t = n_; t-- > 0;) {
      const double u = (e[t] * std::sqrt(h_.weights[t])) + dot(gain(t), rho);
      for (size_t k = 0; k < sums.size(); ++k) sums[k][t] = u + (kFading[k] * sums[k][t + 1]);
      transpose_step(rho, u);
    }
    return sums;
  }

  // |W x|² for each effect. N and c are its quadratic and cross terms in the state.
  ByKind lengths() const {
    const size_t r = h_.r;
    ByKind sums, cross;
    sums.fill(Column(n_ + 1));
    cross.fill(Column(r));
    // Each step moves N down its diagonal. Its corner moves up a buffer instead, which leaves the
    // old last row and column just outside it. Once in r steps N is copied back to the end.
    const size_t stride = r + 1, slide = stride + 1, last = r * slide;
    Column cells(last + (stride * stride)), g(r);
    for (size_t t = n_, corner = last; t-- > 0;) {
      if (corner == 0) {
        std::shift_right(cells.begin(), cells.end(), static_cast<std::ptrdiff_t>(last));
        corner = last;
      }
      corner -= slide;
      const Table<double> N{&cells[corner], stride, stride};
      symmetric_product({&cells[corner + slide], r, stride}, gain(t), g);
      const double own = h_.weights[t] + dot(gain(t), g);
      for (size_t k = 0; k < sums.size(); ++k) {
        const double fade = kFading[k], later = fade * dot(gain(t), cross[k]);
        sums[k][t] = own + (2 * later) + (fade * fade * sums[k][t + 1]);
        for (size_t i = 0; i < r; ++i) cross[k][i] = g[i] + (fade * cross[k][i]);
        transpose_step(cross[k], own + later);
      }
      // N ← (T - k e₀ᵀ)ᵀ N (T - k e₀ᵀ) + weight e₀ e₀ᵀ: first along each row, then down the rows.
      for (size_t i = 0; i < r; ++i) fill_in(N[i + 1], g[i]);
      transpose_step(g, own);
      for (size_t j = 0; j < r; ++j) N[0][j] = -g[j];
      for (const auto& [weight, lag] : h_.ar) {
        for (size_t j = 0; j < r; ++j) N[r - lag][j] += weight * N[r][j];
      }
    }
    return sums;
  }

 private:
  Input gain(size_t t) const { return {&h_.gains[t * h_.r], h_.r}; }

  // x ← Tᵀ x - first e₀
  void transpose_step(Column& x, double first) const {
    x.insert(x.begin(), 0);
    fill_in(x, first);
    x.pop_back();
  }

  // The same for r values that have already moved one place up.
  void fill_in(Output moved, double first) const {
    moved[0] = -first;
    for (const auto& [weight, lag] : h_.ar) moved[h_.r - lag] += weight * moved[h_.r];
  }

  GainHistory h_;
  size_t n_;
};

// Forward selection of effects in one block, then backward elimination.
class Search {
 public:
  Search(const Parameters& model, Input noise, Input spreads, Input leniency, double unit)
      : noise_(noise),
        spreads_(spreads),
        leniency_(leniency),
        whitener_(dispatch([&]<Isa isa> { return gain_history<isa>(model, noise); })),
        regression_(whitener_.apply(centred(model.order, unit)), freedom(model.order)),
        lengths_(whitener_.lengths()),
        left_(lengths_) {
    if (model.order.constant) {
      add([&](size_t t) { return model.order.trend(t); });
    }
    kept_ = regression_.size();
  }

  // Calls report(effect, size, score) for each effect that stays.
  template <class Report>
  void run(Input thresholds, const Report& report) {
    std::vector<double> needed;
    while (effects_.size() < 1 + (noise_.size() / 8) && regression_.can_grow()) {
      const std::pair<Effect, double> next = best();
      const Effect effect = next.first;
      const double score = regression_.score_of_gain(next.second) / hurdle(effect);
      if (!(score > kEntry * std::ranges::min(thresholds))) break;
      const bool added = add([&, value = 1.0](size_t t) mutable {
        return t < effect.position ? 0.0 : std::exchange(value, value * kFading[effect.kind]);
      });
      if (added) {
        effects_.push_back(effect);
        needed.push_back(thresholds[effect.kind] * hurdle(effect));
      }
      for (Column& left : left_) left[effect.position] = 0;
    }
    for (const auto& [column, size, score] : regression_.eliminate(kept_, needed)) {
      report(effects_[column - kept_], size, score / spread(effects_[column - kept_]));
    }
  }

 private:
  // A lasting effect spans noisier places too, so a quiet one does not make it clearer.
  double spread(const Effect& effect) const {
    return effect.kind == 0 ? spreads_[effect.position] : std::max(spreads_[effect.position], 1.0);
  }

  double hurdle(const Effect& effect) const {
    return spread(effect) * (effect.kind == 1 ? leniency_[effect.position] : 1.0);
  }

  Column centred(const Order& order, double unit) const {
    Column x(noise_.begin(), noise_.end());
    const auto first = std::ranges::find_if(x, [](double u) { return !std::isnan(u); });
    const double level = order.lost() > 0 && first != x.end() ? *first : 0.0;
    for (double& u : x) u = (u - level) / unit;
    return x;
  }

  double freedom(const Order& order) const {
    const auto seen = std::ranges::count_if(noise_, [](double u) { return !std::isnan(u); });
    return static_cast<double>(seen) - static_cast<double>(order.lost() + order.coefficients());
  }

  template <class Shape>
  bool add(Shape shape) {
    Column x(noise_.size());
    for (size_t t = 0; t < x.size(); ++t) x[t] = shape(t) + (0 * noise_[t]);  // NaN at gaps
    if (!regression_.add(whitener_.apply(std::move(x)))) return false;
    const ByKind overlaps = whitener_.products(regression_.newest());
    for (size_t k = 0; k < left_.size(); ++k) {
      for (size_t t = 0; t < noise_.size(); ++t) left_[k][t] -= overlaps[k][t] * overlaps[k][t];
    }
    return true;
  }

  // The effect that would lower the sum of squares most, and by how much.
  std::pair<Effect, double> best() const {
    const ByKind products = whitener_.products(regression_.residuals());
    std::pair<Effect, double> found{{0, 0}, 0.0};
    double top = 0;
    for (size_t k = 0; k < left_.size(); ++k) {
      for (size_t t = 0; t < noise_.size(); ++t) {
        if (std::isnan(noise_[t]) || !(left_[k][t] > 1e-6 * (1 + lengths_[k][t]))) continue;
        const double gain = products[k][t] * products[k][t] / left_[k][t];
        const double merit =
            (k == 0 ? kSpikeAdvantage : 1) * gain / (hurdle({t, k}) * hurdle({t, k}));
        if (merit > top) found = {{t, k}, gain};
        top = std::max(top, merit);
      }
    }
    return found;
  }

  Input noise_, spreads_, leniency_;
  Whitener whitener_;
  Stepwise regression_;
  ByKind lengths_, left_;  // |W x|², and the part of it that the chosen columns do not span
  std::vector<Effect> effects_;
  size_t kept_ = 0;
};

}  // namespace

void find_anomalies(const Parameters& model, Input y, const Standard& standard,
                    const Findings& out) {
  require(standard.thresholds.size() == kFading.size(), "one threshold per kind");
  const size_t n = y.size(), margin = 200 + (3 * model.order.level_rank());
  Column noise(n);
  double largest = 1e-290;
  for (size_t t = 0; t < n; ++t) {
    largest = std::fmax(largest, std::abs(model.scale(y[t])));
    noise[t] = model.scale(y[t]) - model.level(t, {});
    out.kind[t] = out.size[t] = out.score[t] = 0;
  }
  const double unit = std::max(largest * Stepwise::kResolution, standard.least_sigma);
  const size_t blocks = std::max<size_t>(n / std::max(kBlock, 3 * margin), 1);
  for (size_t block = 0; block < blocks; ++block) {
    const size_t begin = n * block / blocks, end = n * (block + 1) / blocks;
    const size_t first = begin - std::min(begin, margin), stop = std::min(n, end + margin);
    Search search(model, Input(noise).subspan(first, stop - first),
                  standard.noise.subspan(first, stop - first),
                  standard.leniency.subspan(first, stop - first), unit);
    search.run(standard.thresholds, [&](const Effect& effect, double size, double score) {
      const size_t t = first + effect.position;
      if (t < begin || t >= end) return;
      out.kind[t] = static_cast<double>(effect.kind + 1);
      out.size[t] = size * unit;
      out.score[t] = score;
    });
  }
  std::array<double, kFading.size()> active{};
  for (size_t t = 0; t < n; ++t) {
    double total = 0;
    for (size_t k = 0; k < active.size(); ++k) {
      const bool begins = out.kind[t] == static_cast<double>(k + 1);
      total += active[k] = (kFading[k] * active[k]) + (begins ? out.size[t] : 0.0);
    }
    const double z = model.scale(y[t]);
    out.cleaned[t] = total == 0 ? y[t] : model.scale.inverse(z - total);
    if (out.kind[t] != 0) out.size[t] = y[t] - model.scale.inverse(z - out.size[t]);
  }
}

}  // namespace lagwise
