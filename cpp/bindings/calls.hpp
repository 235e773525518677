// The shapes that most bindings of the exploratory kernels share.
#pragma once

#include <algorithm>
#include <vector>

#include "bindings/arrays.hpp"

namespace lagwise::bindings {

template <class Work>
decltype(auto) without_gil(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

// A new array of `size` values, written by fill(out).
template <class Fill>
Floats filled(size_t size, const Fill& fill) {
  Floats result = empty(size);
  const Output out = writable(result);
  without_gil([&] { fill(out); });
  return result;
}

// One count for each of `size` series.
class Settings {
 public:
  Settings(const Integers& array, size_t size) : values_(view(array)) {
    require(values_.size() == size, "expected one setting a series");
    require(std::ranges::all_of(values_, [](std::int64_t value) { return value >= 0; }),
            "a setting is negative");
  }

  size_t operator[](size_t i) const { return static_cast<size_t>(values_[i]); }

 private:
  Indices values_;
};

// One value a series: compute(i).
template <class T, class Compute>
Array<T> value_per_series(const Ragged& batch, const Compute& compute) {
  Array<T> result = empty<T>(batch.size());
  const std::span<T> out = writable(result);
  without_gil([&] {
    for (size_t i = 0; i < batch.size(); ++i) out[i] = static_cast<T>(compute(i));
  });
  return result;
}

// One row a series, written by fill(series, row).
template <class Fill>
Floats row_per_series(const Ragged& batch, size_t columns, const Fill& fill) {
  Floats result = empty(batch.size(), columns);
  const Table<double> out = writable_table(result);
  without_gil([&] {
    for (size_t i = 0; i < batch.size(); ++i) fill(batch[i], out[i]);
  });
  return result;
}

}  // namespace lagwise::bindings
