// How near an ARMA model is to the edge of its parameter space.
#pragma once

#include "lagwise/types.hpp"

namespace lagwise {

// With φ(B) = Π (1 - aᵢB) and θ(B) = Π (1 - bⱼB), whose inverse roots a and b lie in the unit disc.
struct RootMargins {
  double ar = 1;    // 1 - max |a|
  double ma = 1;    // 1 - max |b|
  double pair = 2;  // min |a - b|; at zero the two factors cancel
};

// The signs are those of φ(B) = 1 - Σ φᵢBⁱ and θ(B) = 1 + Σ θᵢBⁱ.
RootMargins root_margins(Input phi, Input theta);

}  // namespace lagwise
