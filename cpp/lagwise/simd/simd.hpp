// The vector type of the instruction set being compiled. For *.simd.cpp files only.
//
// Whatever mentions `Vec` belongs in `namespace lagwise::LAGWISE_TARGET` or in an unnamed
// namespace, so that the copies for different instruction sets keep different names.
#pragma once

#include <vector>
#include <xsimd/xsimd.hpp>

#include "lagwise/simd/isa.hpp"
#include "lagwise/types.hpp"

namespace lagwise {
inline namespace LAGWISE_TARGET {

inline constexpr Isa kTarget = Isa::LAGWISE_TARGET;
using Vec = xsimd::batch<double>;
inline constexpr size_t kLanes = Vec::size;

}  // namespace LAGWISE_TARGET
}  // namespace lagwise
