#pragma once

#include <gtest/gtest.h>

#include <random>
#include <tessera/mpi.hpp>

namespace tessera::test {

/// Of the running test. `main` sets it.
inline std::optional<mpi::Grid> grid;

/// A matrix both whole and spread, the second in a padded array of the caller's.
template <Scalar T>
class Twins {
 public:
  Twins(std::pair<Index, Index> size, Index block)
      : values_(size.first * size.second),
        ld_(Cyclic{size.first, block, grid->rows()}.count(grid->row()) + 3),
        local_(ld_ * Cyclic{size.second, block, grid->columns()}.count(grid->column()), sentinel),
        whole(values_.data(), size.first, size.second),
        spread(*grid, size.first, size.second, block, local_.data(), ld_) {
    static std::mt19937 random;
    std::normal_distribution<Real<T>> normal;
    for (Real<T>& part : std::span(reinterpret_cast<Real<T>*>(values_.data()),
                                   values_.size() * (is_complex<T> ? 2 : 1)))
      part = normal(random);
    deal();
  }

  void fill(T value) {
    std::ranges::fill(values_, value);
    deal();
  }
  void deal() {
    for_own([](T& part, T value) { part = value; });
  }

  /// In units of rounding error, and of the largest element.
  void expect_same(double tolerance) {
    Real<T> largest = 0;
    for (const T value : values_) largest = std::max(largest, std::abs(value));
    Index wrong = 0;
    for_own([&](T& part, T value) {
      wrong += !(std::abs(part - value) <=
                 tolerance * largest * std::numeric_limits<Real<T>>::epsilon());
    });
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(std::ranges::count(local_, sentinel), 3 * spread.local().columns);
  }

 private:
  void for_own(auto visit) {
    const MatrixView<T> local = spread.local();
    for (Index j = 0; j < local.columns; ++j)
      for (Index i = 0; i < local.rows; ++i)
        visit(local(i, j), whole(spread.global_row(i), spread.global_column(j)));
  }

  static constexpr T sentinel = 1e30F;
  std::vector<T> values_;
  Index ld_;
  std::vector<T> local_;

 public:
  MatrixView<T> whole;
  mpi::Matrix<T> spread;
};

}  // namespace tessera::test
