// The vocabulary of the core: views of numbers, tables, and ragged batches of series.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>

namespace lagwise {

using std::size_t;
using Input = std::span<const double>;
using Output = std::span<double>;
using Indices = std::span<const std::int64_t>;

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Python checks what users pass; this guards the core's own preconditions.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

// A row-major matrix that owns nothing.
template <class T>
struct Table {
  T* data = nullptr;
  size_t rows = 0;
  size_t columns = 0;

  std::span<T> operator[](size_t row) const { return {data + (row * columns), columns}; }
  Table slice(size_t first, size_t count) const {
    return {data + (first * columns), count, columns};
  }
};

// Series i is values[offsets[i] : offsets[i + 1]].
class Ragged {
 public:
  Ragged(Input values, Indices offsets) : values_(values), offsets_(offsets) {
    require(!offsets.empty() && offsets.front() == 0, "offsets must start at zero");
    for (size_t i = 1; i < offsets.size(); ++i) {
      require(offsets[i - 1] <= offsets[i], "offsets must not decrease");
    }
    require(start(size()) == values.size(), "offsets must end at the number of values");
  }

  size_t size() const { return offsets_.size() - 1; }
  size_t total() const { return values_.size(); }
  size_t start(size_t i) const { return static_cast<size_t>(offsets_[i]); }
  size_t length(size_t i) const { return start(i + 1) - start(i); }
  Input operator[](size_t i) const { return values_.subspan(start(i), length(i)); }
  // Series i's share of a buffer that is laid out like the values.
  Output part(Output buffer, size_t i) const { return buffer.subspan(start(i), length(i)); }

 private:
  Input values_;
  Indices offsets_;
};

}  // namespace lagwise
