// pocketfft's one-dimensional plans, and a place to keep the last one.
#pragma once

#define POCKETFFT_NO_MULTITHREADING
#include <pocketfft_hdronly.h>

#include <memory>

#include "lagwise/simd/isa.hpp"

namespace lagwise {

// Where pocketfft does not know the compiler's vectors, as with MSVC, its work space comes from
// plain malloc, which is aligned for the baseline's only.
inline Isa fourier_isa() {
#ifdef POCKETFFT_NO_VECTORS
  return Isa::baseline;
#else
  return current_isa();
#endif
}

// Making a plan costs about as much as using it, and calls tend to repeat a length. Each thread
// keeps its last one, unless that could hold on to more than some tens of megabytes.
template <class Plan, class... Rest>
std::shared_ptr<const Plan> plan_for(std::size_t length, Rest... rest) {
  constexpr std::size_t kLongestKept = std::size_t{1} << 20U;
  if (length > kLongestKept) return std::make_shared<Plan>(length, rest...);
  thread_local std::shared_ptr<const Plan> last;
  if (!last || last->length() != length) last = std::make_shared<Plan>(length, rest...);
  return last;
}

}  // namespace lagwise
