// Views of NumPy arrays, for the core. Take them before releasing the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "lagwise/types.hpp"

namespace lagwise::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Floats = Array<double>;
using Integers = Array<std::int64_t>;

template <class T = double, class... Sizes>
Array<T> empty(Sizes... sizes) {
  return Array<T>(py::array::ShapeContainer{static_cast<py::ssize_t>(sizes)...});
}

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

template <class T>
std::span<T> writable(Array<T>& array) {
  return {array.mutable_data(), static_cast<size_t>(array.size())};
}

template <class T>
Table<const T> table(const Array<T>& array) {
  require(array.ndim() == 2, "expected a matrix");
  return {array.data(), static_cast<size_t>(array.shape(0)), static_cast<size_t>(array.shape(1))};
}

template <class T>
Table<T> writable_table(Array<T>& array) {
  const Table<const T> shape = table(array);
  return {array.mutable_data(), shape.rows, shape.columns};
}

inline Ragged ragged(const Floats& values, const Integers& offsets) {
  return {view(values), view(offsets)};
}

}  // namespace lagwise::bindings
