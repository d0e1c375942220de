#pragma once

#include <limits>
#include <tessera/blas.hpp>
#include <tessera/lapack.hpp>

#include "dropin/call.hpp"

namespace tessera::dropin {

/// A call as the API takes it.
template <Scalar T>
class TypedCall {
 public:
  explicit TypedCall(const Call& call)
      : call_(call), a_(operand(call.a)), b_(operand(call.b)), result_(operand(call.result)) {}

  /// Throws as the API does.
  [[nodiscard]] Report run(const Options& options) const {
    if (call_.layout > Layout::row_major) throw std::invalid_argument("layout is not a layout");
    Report report = call_.info == nullptr ? run_blas(options) : run_lapack(options);
    if (call_.info != nullptr) store(call_.info, 0, report.info);
    return report;
  }

  /// Whether the inputs are sure to be as they were before a failure.
  [[nodiscard]] bool can_be_repeated(const std::exception& failure) const {
    if (call_.function == Function::getri) return dynamic_cast<const std::bad_alloc*>(&failure);
    return call_.beta != nullptr && beta() == T(0);
  }

  /// BLAS has no other way to say that a result is not to be trusted.
  void spoil() const {
    constexpr Index failure_info = -100;
    if (call_.info != nullptr) store(call_.info, 0, failure_info);
    const Routine routine = call_.problem.routine;
    const bool is_triangle =
        routine == Routine::syrk || routine == Routine::syr2k || call_.function == Function::potrf;
    for (Index j = 0; j < result_.columns; ++j)
      for (Index i = 0; i < result_.rows; ++i)
        if (!is_triangle || (call_.uplo == Uplo::lower ? i >= j : i <= j))
          result_.data[result_.row_major ? i * result_.ld + j : i + j * result_.ld] =
              std::numeric_limits<Real<T>>::quiet_NaN();
  }

 private:
  [[nodiscard]] Operand<T> operand(const Array& array) const {
    Operand<T> operand(static_cast<T*>(array.data), array.rows, array.columns, array.ld);
    operand.row_major = call_.layout == Layout::row_major;
    return operand;
  }

  static T factor(const void* address, bool is_real) {
    return is_real ? *static_cast<const Real<T>*>(address) : *static_cast<const T*>(address);
  }
  [[nodiscard]] T alpha() const { return factor(call_.alpha, call_.function == Function::herk); }
  [[nodiscard]] T beta() const {
    return factor(call_.beta,
                  call_.function == Function::herk || call_.function == Function::her2k);
  }

  void store(void* integers, Index i, Index value) const {
    if (call_.has_wide_integers)
      static_cast<Index*>(integers)[i] = value;
    else
      static_cast<int*>(integers)[i] = static_cast<int>(value);
  }

  [[nodiscard]] Index pivot_count() const {
    return std::max<Index>(std::min(call_.problem.m, call_.problem.n), 0);
  }

  [[nodiscard]] std::vector<Index> given_pivots() const {
    const auto copy = [this](const auto* first) {
      return std::vector<Index>(first, first + pivot_count());
    };
    return call_.has_wide_integers ? copy(static_cast<const Index*>(call_.ipiv))
                                   : copy(static_cast<const int*>(call_.ipiv));
  }

  [[nodiscard]] Report run_blas(const Options& options) const {
    const auto [side, uplo, op, diag] = std::tuple(call_.side, call_.uplo, call_.op, call_.diag);
    switch (call_.function) {
      case Function::gemm:
        return gemm(op, call_.op_b, alpha(), a_, b_, beta(), result_, options);
      case Function::symm:
        return symm(side, uplo, alpha(), a_, b_, beta(), result_, options);
      case Function::hemm:
        return hemm(side, uplo, alpha(), a_, b_, beta(), result_, options);
      case Function::syrk:
        return syrk(uplo, op, alpha(), a_, beta(), result_, options);
      case Function::herk:
        return herk(uplo, op, std::real(alpha()), a_, std::real(beta()), result_, options);
      case Function::syr2k:
        return syr2k(uplo, op, alpha(), a_, b_, beta(), result_, options);
      case Function::her2k:
        return her2k(uplo, op, alpha(), a_, b_, std::real(beta()), result_, options);
      case Function::trmm:
        return trmm(side, uplo, op, diag, alpha(), a_, result_, options);
      default:
        return trsm(side, uplo, op, diag, alpha(), a_, result_, options);
    }
  }

  [[nodiscard]] Report run_lapack(const Options& options) const {
    switch (call_.function) {
      case Function::getrf:
      case Function::gesv:
        return eliminate(options);
      case Function::getrs:
        return getrs(call_.op, a_, given_pivots(), result_, options);
      case Function::getri:
        return invert(options);
      case Function::potrf:
        return potrf(call_.uplo, result_, options);
      case Function::potrs:
        return potrs(call_.uplo, a_, result_, options);
      case Function::posv:
        return posv(call_.uplo, a_, result_, options);
      default:
        return solve_unless_singular(options);
    }
  }

  [[nodiscard]] Report eliminate(const Options& options) const {
    std::vector<Index> ipiv(pivot_count());
    Report report = call_.function == Function::getrf ? getrf(result_, ipiv, options)
                                                      : gesv(a_, ipiv, result_, options);
    for (Index i = 0; i < pivot_count(); ++i) store(call_.ipiv, i, ipiv[i]);
    return report;
  }

  [[nodiscard]] Report invert(const Options& options) const {
    const Index least_work = std::max<Index>(result_.rows, 1);
    const bool is_query = call_.work.rows == -1;
    if (!is_query && call_.work.rows < least_work)
      throw std::invalid_argument("getri: lwork is less than n");
    Report report = is_query ? Report() : getri(result_, given_pivots(), options).get();
    *static_cast<T*>(call_.work.data) = static_cast<Real<T>>(least_work);
    return report;
  }

  [[nodiscard]] Report solve_unless_singular(const Options& options) const {
    const auto solve = [&](Index columns) -> Report {
      const Operand<T> b(result_.data, result_.rows, columns, result_.ld);
      return trsm(Side::left, call_.uplo, call_.op, call_.diag, 1, a_, b, options);
    };
    // Has the arguments checked before the diagonal is read.
    Report report = solve(std::min<Index>(result_.columns, 0));
    for (Index i = a_.rows; i > 0 && call_.diag == Diag::non_unit; --i)
      if (a_.data[(i - 1) * (a_.ld + 1)] == T(0)) report.info = i;
    return report.info != 0 ? report : solve(result_.columns);
  }

  const Call& call_;
  Operand<T> a_;
  Operand<T> b_;
  Operand<T> result_;
};

}  // namespace tessera::dropin
