// pocketfft's one-dimensional plans, and a place to keep the last one.
#pragma once

#define POCKETFFT_NO_MULTITHREADING
#include <pocketfft_hdronly.h>

#include <memory>

namespace lagwise {

// Making a plan costs about as much as using it, and calls tend to repeat a length.
template <class Plan, class... Rest>
const Plan& plan_for(std::size_t length, Rest... rest) {
  thread_local std::unique_ptr<Plan> last;
  if (!last || last->length() != length) last = std::make_unique<Plan>(length, rest...);
  return *last;
}

}  // namespace lagwise
