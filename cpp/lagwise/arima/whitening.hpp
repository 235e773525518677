// One pass of the filter over a design, for one ARMA model in each SIMD lane.
//
// Every column goes through the same gains, which gives the Gram matrix Cᵀ Σ⁻¹ C. Eliminating the
// pulses and the regressors from it leaves the generalised least-squares sum of squares S, and
//
//   -2 loglik = n log(2π S / n) + n + log |Σ| + log |pulsesᵀ Σ⁻¹ pulses|.
#pragma once

#include "lagwise/arima/covariance.hpp"
#include "lagwise/arima/design.hpp"

namespace lagwise {
inline namespace LAGWISE_TARGET {

class Whitening {
 public:
  Arma<Vec> arma;
  Vec log_determinant;
  // If set, receives the first standardised innovations of the first column.
  std::span<Vec> innovations;

  // Filters by the coefficients in `arma`, and eliminates the pulses. A lane whose model is not
  // stationary, or whose filter breaks down, gets a NaN determinant.
  void run(const Design& design, const Vec* coefficients) {
    const bool precise = all_is_delicate(arma, design.n);
    filter(design, coefficients, precise);
    if (!precise && every(arma.ar_gain > 0.0) && xsimd::any(xsimd::isnan(log_determinant))) {
      filter(design, coefficients, true);
    }
    for (size_t j = design.width; j-- > 1 + design.kept.size();) {
      log_determinant += xsimd::log(gram(j, j));
      eliminate(j);
    }
  }

  // Conditional least squares: the errors of the ARMA recursion itself, without a determinant.
  // One whose AR part reaches a gap, or before the start, is taken as zero. Returns how many count.
  size_t run_conditional(const Design& design) {
    const size_t width = design.width, q = arma.order.ma_degree();
    const auto known = [&](size_t t) { return design.complete.empty() || design.complete[t]; };
    const auto moving = std::span(arma.ma).subspan(1);
    gram_.assign(width * (width + 1) / 2, Vec(0.0));
    // A column that is zero in all rows that count gets a zero coefficient.
    for (size_t c = 1; c < width; ++c) gram(c, c) = 1e-14;
    states_.assign((q + design.n) * width, Vec(0.0));
    log_determinant = arma.ar_gain * 0.0;
    size_t count = 0;
    for (size_t t = arma.order.ar_degree(); t < design.n; ++t) {
      if (!design.complete.empty() &&
          !(known(t) && std::ranges::all_of(arma.ar, [&](auto& a) { return known(t - a.lag); }))) {
        continue;
      }
      Vec* errors = &states_[(q + t) * width];
      for (size_t c = 0; c < width; ++c) {
        Vec error(design.columns[(t * width) + c]);
        for (const auto& [weight, lag] : arma.ar) {
          error = subtract_product(weight, Vec(design.columns[((t - lag) * width) + c]), error);
        }
        for (const auto& [weight, lag] : moving) {
          error = subtract_product(weight, *(errors + c - (lag * width)), error);
        }
        errors[c] = error;
      }
      accumulate(gram_.data(), errors, width, Vec(1.0));
      if (count < innovations.size()) innovations[count] = errors[0];
      ++count;
    }
    std::ranges::fill(innovations.subspan(std::min(count, innovations.size())), Vec(0.0));
    return count;
  }

  // The lower triangle.
  Vec& gram(size_t i, size_t j) { return gram_[(i * (i + 1) / 2) + j]; }

  // Regresses column j out of the columns before it.
  void eliminate(size_t j) {
    const Vec inverse = 1.0 / gram(j, j);
    const Vec* pivot = &gram(j, 0);
    for (size_t i = 0; i < j; ++i) {
      const Vec slope = pivot[i] * inverse;
      Vec* row = &gram(i, 0);
      for (size_t k = 0; k <= i; ++k) row[k] = subtract_product(slope, pivot[k], row[k]);
    }
  }

 private:
  using Precise = DoubleDouble<Vec>;

  void filter(const Design& design, const Vec* coefficients, bool all_precise) {
    gram_.assign(design.width * (design.width + 1) / 2, Vec(0.0));
    errors_.resize(design.width);
    log_determinant = 0.0;
    const bool precise = all_precise || start_is_delicate(arma);
    if (precise) precise_arma_.assign(arma.order, coefficients);
    if (!every((precise ? rounded(precise_arma_.ar_gain) : arma.ar_gain) < 1e16)) {
      log_determinant = kMissing;
    } else if (design.route == Route::covariance) {
      precise ? skip_gaps(design, precise_arma_, precise_memory_)
              : skip_gaps(design, arma, memory_);
    } else {
      const size_t r = arma.order.rank();
      states_.assign(design.width * r, Vec(0.0));
      if (!precise) return finish(design, Gains<Vec>(arma, memory_), 0);
      Gains<Precise> start(precise_arma_, precise_memory_);
      const size_t stop = all_precise ? design.n : std::min(design.n, r + 1);
      const size_t t = sweep<0, 0, false>(design, start, 0, stop);
      finish(design, Gains<Vec>(start, arma, memory_), t);
    }
  }

  // Small states and one or two columns fit in registers, if the compiler knows their sizes.
  void finish(const Design& design, Gains<Vec> gains, size_t t) {
    const auto with = [&]<size_t R, size_t Width> {
      t = sweep<R, Width, false>(design, gains, t, design.n);
      sweep<R, Width, true>(design, gains, t, design.n);
    };
    const auto with_width = [&]<size_t Width> {
      if (gains.r == 1) return with.template operator()<1, Width>();
      if (gains.r == 2) return with.template operator()<2, Width>();
      if (gains.r == 3) return with.template operator()<3, Width>();
      with.template operator()<0, Width>();
    };
    if (design.width == 1) return with_width.template operator()<1>();
    if (design.width == 2) return with_width.template operator()<2>();
    with.template operator()<0, 0>();
  }

  // Filters rows t to stop, or until the gains are steady; returns the row reached. R and Width
  // are the sizes, or 0 where those are known only at run time.
  template <size_t R, size_t Width, bool Steady, class T>
  size_t sweep(const Design& design, Gains<T>& shared, size_t t, size_t stop);

  // Adds the outer product of one row's errors, weighted by 1 / F.
  static void accumulate(Vec* gram, const Vec* errors, size_t columns, Vec inverse) {
    for (size_t i = 0; i < columns; ++i) {
      const Vec weighted = errors[i] * inverse;
      for (size_t j = 0; j <= i; ++j, ++gram) *gram = add_product(weighted, errors[j], *gram);
    }
  }

  // Takes one logarithm for many variances. No variance can be below that of the shocks.
  void add_variances(Vec product, Vec least) {
    log_determinant += xsimd::select(least > 1 - 1e-6, xsimd::log(product), Vec(kMissing));
  }

  // The states hold forecasts less the filled series, so they stay small whatever its level.
  template <class T>
  void skip_gaps(const Design& design, Arma<T>& process, std::vector<T>& memory) {
    const Order& order = arma.order;
    const Terms<double> delta = differencing_terms(order);
    const Input levels(design.levels);
    Covariance<T> filter(process, delta, Diffuse(order, levels.first(order.lost())));
    filter.start_from(Gains<T>(process, memory), delta);
    const Terms<Vec> level_ar = arma.level_terms(delta);
    const size_t r = filter.r, width = design.width;
    const auto value = [&](size_t t, size_t c) {
      return Vec(t < design.n ? design.columns[(t * width) + c] : 0.0);
    };
    states_.resize(width * r);
    for (size_t c = 0; c < width; ++c) {
      for (size_t i = 0; i < r; ++i) states_[(c * r) + i] = -value(i, c);
      integrate(delta, &states_[c * r], r);
    }
    Vec product(1.0), least(1.0);
    for (size_t t = 0; t < design.n; ++t) {
      const bool observed = !std::isnan(levels[t + order.lost()]);
      filter.step(observed);
      for (size_t c = 0; c < width; ++c) {
        Vec* a = &states_[c * r];
        Vec input = -value(t + r, c);
        for (const auto& term : arma.ar) {
          input = add_product(term.weight, value(t + r - term.lag, c), input);
        }
        errors_[c] = -a[0];
        update_state(a, r, extend(level_ar, a + r, input), filter.gain.data(), errors_[c]);
      }
      const Vec F = rounded(filter.F);
      const bool counts = observed && !filter.fixed;
      if (t < innovations.size()) innovations[t] = counts ? errors_[0] / xsimd::sqrt(F) : 0.0;
      if (filter.fixed) log_determinant += 2 * std::log(std::abs(filter.fixed->pivot));
      if (counts) {
        accumulate(gram_.data(), errors_.data(), width, 1.0 / F);
        product *= F;
        least = xsimd::min(least, F);
      }
      if ((t + 1) % kStretch == 0 || t + 1 == design.n) {
        add_variances(std::exchange(product, 1.0), least);
      }
    }
  }

  Arma<Precise> precise_arma_;
  std::vector<Vec> memory_, states_, errors_, gram_;
  std::vector<Precise> precise_memory_;
};

// A copy of N values that the compiler can keep in registers; for N = 0, the values themselves.
template <class T, size_t N>
class Local {
 public:
  explicit Local(T* home) : home_(home) {
    for (size_t i = 0; i != N; ++i) copy_[i] = home[i];
  }
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() {
    for (size_t i = 0; i != N; ++i) home_[i] = copy_[i];
  }
  T* data() { return N == 0 ? home_ : copy_; }

 private:
  T* home_;
  T copy_[N + 1];
};

template <size_t R, size_t Width, bool Steady, class T>
size_t Whitening::sweep(const Design& design, Gains<T>& shared, size_t t, size_t stop) {
  if (t == stop) return t;
  const size_t r = R ? R : shared.r, width = Width ? Width : design.width;
  Local<Vec, R * Width> states(states_.data());
  Local<Vec, Width> errors(errors_.data());
  Local<Vec, Width*(Width + 1) / 2> gram(gram_.data());
  Local<T, R> K(shared.K), L(shared.L);
  Gains<T> gains = shared;
  const Recursion<Vec, R> ar(arma.ar);
  const Recursion<T, R> gains_ar(gains.ar);
  const std::span<Vec> record = innovations;
  const double* values = design.columns.data();
  const size_t dense = 1 + design.kept.size(), first = t;
  size_t active = Width ? Width : dense;
  while (t < stop) {
    Vec product(1.0), least(1.0);
    for (const size_t end = Steady ? stop : std::min(stop, t + kStretch); t < end; ++t) {
      while (!Width && active < width && design.pulse_starts[active - dense] <= t) ++active;
      const Vec inverse = rounded(gains.inverse);
      for (size_t c = 0; c < (Width ? Width : active); ++c) {
        Vec* a = states.data() + (c * r);
        const Vec v = errors.data()[c] = values[(t * width) + c] - a[0];
        update_state(a, r, ar.next(a + r), K.data(), v * inverse);
      }
      accumulate(gram.data(), errors.data(), Width ? Width : active, inverse);
      if (t < record.size()) record[t] = errors.data()[0] * xsimd::sqrt(inverse);
      if constexpr (!Steady) {
        product *= rounded(gains.F);
        least = xsimd::min(least, rounded(gains.F));
        gains.advance(K.data(), L.data(), r, gains_ar.next(L.data() + r));
      }
    }
    if constexpr (Steady) {
      log_determinant += xsimd::log(rounded(gains.F)) * static_cast<double>(stop - first);
    } else {
      add_variances(product, least);
      if (gains.steady(L.data(), r)) break;
    }
  }
  shared = gains;
  return t;
}

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
