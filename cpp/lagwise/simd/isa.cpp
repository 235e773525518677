#include "lagwise/simd/isa.hpp"

#include <algorithm>
#include <atomic>
#include <xsimd/xsimd.hpp>

#include "lagwise/types.hpp"

namespace lagwise {
namespace {

std::atomic<Isa>& chosen() {
  static std::atomic<Isa> isa{available_isas().back()};
  return isa;
}

}  // namespace

std::vector<Isa> available_isas() {
  std::vector<Isa> found{Isa::baseline};
#ifdef LAGWISE_X86
  const auto cpu = xsimd::available_architectures();
  if (cpu.fma3_avx2) found.push_back(Isa::avx2);
#endif
#ifdef LAGWISE_AVX512
  if (cpu.fma3_avx2 && cpu.avx512cd && cpu.avx512dq) found.push_back(Isa::avx512);
#endif
  return found;
}

Isa current_isa() { return chosen().load(std::memory_order_relaxed); }

void use_isa(Isa isa) {
  require(std::ranges::count(available_isas(), isa) == 1, "this instruction set is not available");
  chosen().store(isa, std::memory_order_relaxed);
}

}  // namespace lagwise
