#include "lagwise/simd.hpp"
