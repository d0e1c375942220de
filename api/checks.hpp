#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <tessera/options.hpp>

namespace tessera {

/// Throws std::invalid_argument for a bad argument of one routine.
class Checks {
 public:
  explicit Checks(const char* routine) : routine_(routine) {}

  void options(const Options& options) const;

  void op(const char* name, Op op) const {
    if (op != Op::none && op != Op::transpose && op != Op::conjugate_transpose)
      refuse(name, "is not an Op");
  }

  template <class T>
  void matrix(const char* name, MatrixView<T> a) const {
    if (a.rows < 0 || a.columns < 0)
      refuse(name, "has a negative size: " + shape(a.rows, a.columns));
    if (a.ld < a.rows)
      refuse(name, "has a leading dimension of " + std::to_string(a.ld) + ", less than its " +
                       std::to_string(a.rows) + " rows");
    if (a.empty()) return;
    if (a.data == nullptr) refuse(name, "has no data");
    if (static_cast<double>(a.ld) * a.columns * sizeof(T) > 0x1p62)
      refuse(name, "is larger than any memory");
  }

  void size(const char* name, Index rows, Index columns, Index due_rows, Index due_columns) const {
    if (rows != due_rows || columns != due_columns)
      refuse(name, "is " + shape(rows, columns) + ", but must be " + shape(due_rows, due_columns));
  }

  /// Two handles on the same bytes would lose writes. Interleaved blocks of one matrix are fine.
  template <class T>
  void apart(const char* name, MatrixView<T> output, const char* other_name, Input<T> other) const {
    if (!output.empty() && !other.empty() && overlap(extent(output), extent(other)))
      refuse(name, std::string("overlaps ") + other_name);
  }

  void room_for_pivots(std::span<const Index> ipiv, Index count) const;
  void pivots(std::span<const Index> ipiv, Index count) const;

 private:
  /// In bytes.
  struct Extent {
    Index start;
    Index height;
    Index pitch;
    Index columns;

    [[nodiscard]] Index end() const { return start + (columns - 1) * pitch + height; }
  };

  template <class T>
  static Extent extent(MatrixView<T> a) {
    constexpr Index size = sizeof(T);
    return {reinterpret_cast<std::intptr_t>(a.data), a.rows * size, a.ld * size, a.columns};
  }

  static bool overlap(const Extent& a, const Extent& b);
  static std::string shape(Index rows, Index columns);
  [[noreturn]] void refuse(const char* name, const std::string& fault) const;

  const char* routine_;
};

}  // namespace tessera
