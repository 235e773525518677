#include "lagwise/simd/sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "lagwise/explore/fourier.hpp"
#include "lagwise/simd/lanes.hpp"

namespace lagwise::kernel {
namespace {

// A power of two near `size`, whose reciprocal is a normal number too.
double unit_near(double size) {
  constexpr auto kExponent = std::bit_cast<std::uint64_t>(kInfinity);
  const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) & kExponent);
  return size > 0 ? std::clamp(power, 0x1p-1022, 0x1p1022) : 1.0;
}

// Dividing first is exact, and keeps the differences of the largest numbers finite.
Vec scaled(Vec y, const Scale& scale) {
  const double factor = 1 / scale.unit;
  return ((y * factor) - (scale.origin * factor)) - (scale.offset * factor);
}

// For values whose distances from each other add up to more than a double holds.
Summary summarise_huge(Input y, size_t count) {
  Summary summary{count, {}};
  for (const double value : y) {
    if (std::isnan(value)) continue;
    summary.scale.offset += value / static_cast<double>(count);
    summary.spread = std::max(summary.spread, std::abs(value));
  }
  summary.scale.unit = unit_near(summary.spread);
  return summary;
}

Vec scaled_or_zero(Vec y, const Scale& scale) { return where_observed(y, scaled(y, scale)); }

// A tile is kShifts × kStride consecutive lags. Its running sums fill the registers, and take
// only kShifts + kStride loads a step.
constexpr size_t kShifts = 3;
constexpr size_t kStride = std::max<size_t>(4, kLanes);
constexpr size_t kTile = kShifts * kStride;
constexpr size_t kMargin = (kShifts - 1) * kStride;
constexpr size_t kBlock = 1024;  // values summed at a time, to stay in the first-level cache
constexpr size_t kMostDirectLags = 56 * kLanes;

// out[kStride j + r] += Σ a[u + kStride j] b[u - r], for u below `count`.
void add_tile(const double* a, const double* b, size_t count, Output out) {
  std::array<Vec, kTile> sums;
  sums.fill(Vec(0.0));
  for (size_t u = 0; u < count; u += kLanes) {
    for (size_t r = 0; r < kStride; ++r) {
      Vec earlier = Vec::load_unaligned(b + u - r);
      // Adding zero keeps this in a register, where GCC would repeat the unaligned load at every
      // use. Only AVX-512 has a register to spare for the zero.
      if constexpr (kTarget == Isa::avx512) earlier += 0.0;
      for (size_t j = 0; j < kShifts; ++j) {
        Vec& sum = sums[(kStride * j) + r];
        sum = xsimd::fma(Vec::load_unaligned(a + u + (kStride * j)), earlier, sum);
      }
    }
  }
  std::array<double, kTile> totals{};
  for (size_t k = 0; k < kTile; ++k) totals[k] = xsimd::reduce_add(sums[k]);
  for (size_t k = 0; k < std::min(kTile, out.size()); ++k) out[k] += totals[k];
}

}  // namespace

// Zero times a value is zero, or NaN. Two sums, so that neither waits for its last addition.
template <Isa isa>
bool Sums<isa>::all_finite(Input y) {
  Vec even(0.0), odd(0.0);
  for (size_t t = 0; t < y.size(); t += 2 * kLanes) {
    even += load(y, t, 0) * 0.0;
    odd += load(y, t + kLanes, 0) * 0.0;
  }
  return xsimd::all(even + odd == 0.0);
}

template <Isa isa>
Summary Sums<isa>::summarise(Input y) {
  const auto first = std::ranges::find_if(y, [](double value) { return !std::isnan(value); });
  if (first == y.end()) return {};
  const double origin = *first;
  Vec count(0.0), sum(0.0), spread(0.0);
  for (size_t t = 0; t < y.size(); t += kLanes) {
    const Vec values = load(y, t, kMissing);
    const Vec distance = where_observed(values, values - origin);
    count += where_observed(values, Vec(1.0));
    sum += distance;
    spread = xsimd::max(spread, xsimd::abs(distance));
  }
  const double observed = xsimd::reduce_add(count);
  const double offset = xsimd::reduce_add(sum) / observed, widest = xsimd::reduce_max(spread);
  if (!std::isfinite(offset)) return summarise_huge(y, static_cast<size_t>(observed));
  return {static_cast<size_t>(observed), {origin, offset, unit_near(widest)}, widest};
}

template <Isa isa>
void Sums<isa>::standardise(Input y, Scale scale, Output out) {
  const Output part = out.first(y.size());
  for (size_t t = 0; t < y.size(); t += kLanes) {
    store(scaled_or_zero(load(y, t, 0), scale), part, t);
  }
}

template <Isa isa>
double Sums<isa>::dot(Input a, Input b) {
  // Several sums, so that each addition need not wait for the one before.
  std::array<Vec, 4> sums{0.0, 0.0, 0.0, 0.0};
  size_t t = 0;
  while (t + (sums.size() * kLanes) <= a.size()) {
    for (Vec& sum : sums) {
      sum += Vec::load_unaligned(&a[t]) * Vec::load_unaligned(&b[t]);
      t += kLanes;
    }
  }
  for (; t < a.size(); t += kLanes) sums[0] += load(a, t, 0) * load(b, t, 0);
  return xsimd::reduce_add((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

// Each element below the diagonal is loaded once, for both its row and its column.
template <Isa isa>
void Sums<isa>::symmetric_product(Table<const double> matrix, Input x, Output out) {
  for (size_t i = 0; i < x.size(); ++i) {
    const double* row = matrix[i].data();
    const double weight = x[i];
    Vec sum(0.0);
    size_t j = 0;
    for (; j + kLanes <= i; j += kLanes) {
      const Vec cells = Vec::load_unaligned(row + j);
      sum += cells * Vec::load_unaligned(&x[j]);
      (Vec::load_unaligned(&out[j]) + (cells * weight)).store_unaligned(&out[j]);
    }
    double total = xsimd::reduce_add(sum) + (row[i] * weight);
    for (; j < i; ++j) {
      total += row[j] * x[j];
      out[j] += row[j] * weight;
    }
    out[i] = total;
  }
}

template <Isa isa>
Line Sums<isa>::fit_line(Input y, const Summary& summary) {
  if (summary.count < 2) return {};
  const double middle = static_cast<double>(y.size() - 1) / 2;
  const Scale scale = summary.scale;
  Vec time = lane_numbers() - middle;
  Vec times(0.0), squares(0.0), products(0.0);
  for (size_t t = 0; t < y.size(); t += kLanes, time += static_cast<double>(kLanes)) {
    const Vec values = load(y, t, kMissing);
    const Vec observed_time = where_observed(values, time);
    times += observed_time;
    squares += observed_time * time;
    products += scaled_or_zero(values, scale) * time;
  }
  const double total = xsimd::reduce_add(times);
  const double mean_time = total / static_cast<double>(summary.count);
  const double slope =
      xsimd::reduce_add(products) / (xsimd::reduce_add(squares) - (total * mean_time));
  return {-slope * (middle + mean_time), slope};
}

template <Isa isa>
void Sums<isa>::residuals(Input y, Scale scale, Line line, Output out) {
  Vec time = lane_numbers();
  for (size_t t = 0; t < y.size(); t += kLanes, time += static_cast<double>(kLanes)) {
    store(scaled(load(y, t, 0), scale) - ((time * line.slope) + line.intercept), out, t);
  }
}

template <Isa isa>
std::array<double, 3> Sums<isa>::power_sums(Input y, Scale scale) {
  Vec squares(0.0), cubes(0.0), fourths(0.0);
  for (size_t t = 0; t < y.size(); t += kLanes) {
    const Vec values = scaled_or_zero(load(y, t, kMissing), scale), square = values * values;
    squares += square;
    cubes += square * values;
    fourths += square * square;
  }
  return {xsimd::reduce_add(squares), xsimd::reduce_add(cubes), xsimd::reduce_add(fourths)};
}

template <Isa isa>
double Sums<isa>::squared_distance(Input a, Input b) {
  Vec sum(0.0);
  for (size_t t = 0; t < a.size(); t += kLanes) {
    const Vec distance = load(a, t, 0) - load(b, t, 0);
    sum += distance * distance;
  }
  return xsimd::reduce_add(sum);
}

template <Isa isa>
void Sums<isa>::tabulate(Line line, Output out) {
  Vec time = lane_numbers();
  for (size_t t = 0; t < out.size(); t += kLanes, time += static_cast<double>(kLanes)) {
    store((time * line.slope) + line.intercept, out, t);
  }
}

template <Isa isa>
void Sums<isa>::lagged_products(Input a, Scale scale_a, Input b, Scale scale_b, Output out) {
  std::ranges::fill(out, 0.0);
  out = out.first(std::min(out.size(), a.size()));
  // A series with itself needs two transforms, not three.
  if (3 * out.size() > (a.data() == b.data() ? 2 : 3) * kMostDirectLags) {
    lagged_products_by_fft(a, scale_a, b, scale_b, out);
    return;
  }
  const size_t reach = kMargin + out.size() + kTile;
  const size_t room = std::min(kBlock, a.size()) + kMargin + kLanes;
  std::vector<double, xsimd::default_allocator<double>> later(kMargin + room),
      earlier(reach + room);
  for (size_t start = 0; start < a.size(); start += kBlock) {
    const size_t count = std::min(kBlock, a.size() - start);
    const size_t past = std::min(start, reach);
    const Output block = Output(later).subspan(kMargin);
    standardise(a.subspan(start, count), scale_a, block);
    std::ranges::fill(block.subspan(count), 0.0);
    standardise(b.subspan(start - past, past + count), scale_b,
                Output(earlier).subspan(reach - past));
    for (size_t lag = 0; lag < out.size(); lag += kTile) {
      add_tile(later.data(), &earlier[reach - kMargin - lag], kMargin + count, out.subspan(lag));
    }
  }
}

template struct Sums<kTarget>;

}  // namespace lagwise::kernel
