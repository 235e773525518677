// Run-time choice of the instruction set.
//
// A vector kernel is declared as `template <Isa> void kernel(...)`, defined once in a *.simd.cpp
// file that instantiates it for `kTarget`, and called as
// `dispatch([&]<Isa isa> { kernel<isa>(...); })`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lagwise {

enum class Isa : std::uint8_t { baseline, avx2, avx512 };

// What this processor and this build can run, narrowest first.
std::vector<Isa> available_isas();
// The widest available, unless `use_isa` chose another.
Isa current_isa();
void use_isa(Isa isa);

// The current one, or a narrower one if its vectors hold all `lanes`: narrow stores are faster.
inline Isa isa_for(std::size_t lanes) {
  return current_isa() == Isa::avx512 && lanes <= 4 ? Isa::avx2 : current_isa();
}

template <class Call>
decltype(auto) dispatch(const Call& call, [[maybe_unused]] Isa isa = current_isa()) {
#ifdef LAGWISE_AVX512
  if (isa == Isa::avx512) return call.template operator()<Isa::avx512>();
#endif
#ifdef LAGWISE_X86
  if (isa == Isa::avx2) return call.template operator()<Isa::avx2>();
#endif
  return call.template operator()<Isa::baseline>();
}

}  // namespace lagwise
