#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <tessera/matrix_view.hpp>
#include <vector>

namespace tessera::test {

/// Between the columns of the matrices that are made from now on.
inline Index padding_rows = 3;

/// A matrix with guard zones before it, after it and between its columns. The test fails if any
/// guard has changed by the end of its life.
template <Scalar T>
class GuardedMatrix : public MatrixView<T> {
 public:
  /// Uniform in [-1, 1).
  GuardedMatrix(Index rows, Index columns, unsigned seed = 1)
      : MatrixView<T>(nullptr, rows, columns, std::max<Index>(rows + padding_rows, 1)),
        storage_(2 * margin + this->ld * columns, guard) {
    this->data = storage_.data() + margin;
    std::mt19937 engine(seed);
    std::uniform_real_distribution<Real<T>> uniform(-1, 1);
    fill([&](Index, Index) {
      if constexpr (is_complex<T>) return T{uniform(engine), uniform(engine)};
      return T(uniform(engine));
    });
  }

  GuardedMatrix(const GuardedMatrix& other) : MatrixView<T>(other), storage_(other.storage_) {
    this->data = storage_.data() + margin;
  }
  GuardedMatrix& operator=(const GuardedMatrix&) = delete;

  ~GuardedMatrix() {
    fill([](Index, Index) { return guard; });
    EXPECT_EQ(std::count(storage_.begin(), storage_.end(), guard), std::ssize(storage_))
        << "memory outside a matrix was written";
  }

  [[nodiscard]] MatrixView<T> view() const { return *this; }

  void fill(const auto& value_at) {
    for (Index j = 0; j < this->columns; ++j)
      for (Index i = 0; i < this->rows; ++i) (*this)(i, j) = T(value_at(i, j));
  }

  /// Bit for bit.
  [[nodiscard]] bool same_as(const GuardedMatrix& other) const {
    return std::memcmp(storage_.data(), other.storage_.data(), sizeof(T) * storage_.size()) == 0;
  }

 private:
  static constexpr Index margin = 65;
  /// Large, so that reading a guard spoils a result too.
  static constexpr T guard = T(-7.7e17F);

  std::vector<T> storage_;
};

template <Scalar T>
constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

template <Scalar T>
T complex_if_possible(Real<T> real, Real<T> imaginary) {
  if constexpr (is_complex<T>) return {real, imaginary};
  return real;
}

/// The largest magnitude among f(i, j), or NaN if there is one.
double largest(Index rows, Index columns, auto f) {
  double result = 0;
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows; ++i)
      if (const double size = std::abs(f(i, j)); size > result || std::isnan(size)) result = size;
  return result;
}

template <Scalar T>
double max_norm(MatrixView<T> a) {
  return largest(a.rows, a.columns, a);
}

template <Scalar T>
double distance(MatrixView<T> a, MatrixView<T> b) {
  return largest(a.rows, a.columns, [&](Index i, Index j) { return a(i, j) - b(i, j); });
}

}  // namespace tessera::test
