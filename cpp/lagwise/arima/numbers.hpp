// The number types that the filters are written over: double, Vec, and each in double-double.
// Files that include this are compiled without floating-point contraction.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "lagwise/simd/simd.hpp"

#ifdef LAGWISE_X86
#include <xmmintrin.h>
#endif

namespace lagwise {
inline namespace LAGWISE_TARGET {

inline constexpr bool kFused = kTarget != Isa::baseline;

// a b + c and c - a b
inline double add_product(double a, double b, double c) {
  return kFused ? std::fma(a, b, c) : (a * b) + c;
}
inline Vec add_product(Vec a, Vec b, Vec c) { return xsimd::fma(a, b, c); }
inline double subtract_product(double a, double b, double c) { return add_product(-a, b, c); }
inline Vec subtract_product(Vec a, Vec b, Vec c) { return xsimd::fnma(a, b, c); }

inline bool every(bool condition) { return condition; }
inline bool every(const Vec::batch_bool_type& condition) { return xsimd::all(condition); }

inline double rounded(double x) { return x; }
inline Vec rounded(Vec x) { return x; }

// An unevaluated sum of two doubles: about 32 digits (Dekker 1971).
template <class T>
struct DoubleDouble {
  T high, low;

  DoubleDouble() = default;
  DoubleDouble(T leading, T trailing) : high(leading), low(trailing) {}
  template <class U>
    requires std::is_convertible_v<U, T>
  DoubleDouble(const U& x) : high(x), low(0.0) {}

  static DoubleDouble normalized(T big, T small) {
    const T sum = big + small;
    return {sum, small - (sum - big)};
  }

  // a b - fl(a b), exactly.
  static T product_error(T a, T b, T product) {
    if constexpr (kFused) return add_product(a, b, -product);
    const auto upper_half = [](T x) {
      const T scaled = x * 134217729.0;  // 2^27 + 1
      return scaled - (scaled - x);
    };
    const T a1 = upper_half(a), a2 = a - a1, b1 = upper_half(b), b2 = b - b1;
    return (((a1 * b1) - product) + (a1 * b2) + (a2 * b1)) + (a2 * b2);
  }

  friend DoubleDouble operator+(const DoubleDouble& a, const DoubleDouble& b) {
    const T sum = a.high + b.high, part = sum - a.high;
    return normalized(sum, ((a.high - (sum - part)) + (b.high - part)) + (a.low + b.low));
  }
  friend DoubleDouble operator-(const DoubleDouble& a) { return {-a.high, -a.low}; }
  friend DoubleDouble operator-(const DoubleDouble& a, const DoubleDouble& b) { return a + -b; }
  friend DoubleDouble operator*(const DoubleDouble& a, const DoubleDouble& b) {
    const T product = a.high * b.high, error = product_error(a.high, b.high, product);
    return normalized(product, add_product(a.high, b.low, add_product(a.low, b.high, error)));
  }
  friend DoubleDouble operator/(const DoubleDouble& a, const DoubleDouble& b) {
    const T quotient = a.high / b.high;
    return normalized(quotient, (a - (b * quotient)).high / b.high);
  }
  friend DoubleDouble add_product(const DoubleDouble& a, const DoubleDouble& b,
                                  const DoubleDouble& c) {
    return (a * b) + c;
  }
  friend DoubleDouble subtract_product(const DoubleDouble& a, const DoubleDouble& b,
                                       const DoubleDouble& c) {
    return c - (a * b);
  }
  friend T rounded(const DoubleDouble& x) { return x.high; }
};

// Decaying recursions reach denormal numbers, which x86 computes many times slower.
class FlushDenormals {
#ifdef LAGWISE_X86
  unsigned saved_ = _mm_getcsr();

 public:
  FlushDenormals() { _mm_setcsr(saved_ | 0x8040U); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_); }
#endif
};

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
