#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>

#include "drivers/support/parallel.hpp"

namespace tessera::drivers {

/// A matrix that can be read a column at a time. A generated one takes no memory, so a result can
/// be checked against an input that the routine has overwritten.
template <Scalar T>
struct Source {
  Index rows = 0;
  Index columns = 0;
  /// Returns column j, which it may put in `buffer`.
  std::function<const T*(Index j, T* buffer)> column;
  /// Set for one rank's part of a matrix. That has zeros elsewhere, and null for a column of them.
  void (*sum_over_ranks)(std::span<double>) = nullptr;

  static Source of(MatrixView<const T> matrix) {
    return {matrix.rows, matrix.columns,
            [matrix](Index j, T*) { return matrix.data + j * matrix.ld; }};
  }

  /// Uniform in [-0.5, 0.5), as in HPL. An element depends on the seed and its place alone.
  static Source random(Index rows, Index columns, std::uint64_t seed) {
    return {rows, columns, [rows, stream = mix(seed)](Index j, T* buffer) {
              const Index count = is_complex<T> ? 2 * rows : rows;
              auto* parts = reinterpret_cast<Real<T>*>(buffer);
              for (Index i = 0; i < count; ++i) parts[i] = part(stream + j * count + i);
              return buffer;
            }};
  }

  /// The element of `random` with this index, counted by columns.
  static T random_element(std::uint64_t seed, Index index) {
    const std::uint64_t stream = mix(seed);
    if constexpr (is_complex<T>) return {part(stream + 2 * index), part(stream + 2 * index + 1)};
    return part(stream + index);
  }

  /// With rows that shrink by half in every 512.
  [[nodiscard]] Source graded() const {
    return {rows, columns, [*this](Index j, T* buffer) {
              const T* values = column(j, buffer);
              for (Index first = 0; first < rows; first += 512)
                std::transform(
                    values + first, values + std::min(first + 512, rows), buffer + first,
                    [factor = std::exp2(Real<T>(-first) / 512)](T x) { return factor * x; });
              return buffer;
            }};
  }

  void copy_to(MatrixView<T> target) const {
    for_column_ranges(rows, columns, [&](Index first, Index end) {
      for (Index j = first; j < end; ++j) {
        T* destination = target.data + j * target.ld;
        if (const T* values = column(j, destination); values != destination)
          std::copy_n(values, rows, destination);
      }
    });
  }

 private:
  static Real<T> part(std::uint64_t counter) {
    return static_cast<Real<T>>(static_cast<double>(static_cast<std::int64_t>(mix(counter))) *
                                0x1p-64);
  }

  /// The SplitMix64 generator's output for a counter.
  static std::uint64_t mix(std::uint64_t counter) {
    std::uint64_t x = (counter + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }
};

}  // namespace tessera::drivers
