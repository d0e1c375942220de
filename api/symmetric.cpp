// Products with a symmetric or Hermitian factor, and those with such a result.
#include <tessera/blas.hpp>

#include "api/call.hpp"

namespace tessera {
namespace {

template <Scalar T>
Future multiply_symmetric(const Checks& check, Side side, Symmetry s, T alpha, In<T> a_seen,
                          In<T> b_seen, T beta, Operand<T> c_seen, const Options& options) {
  check.flag("side", side);
  check.flag("uplo", s.uplo);
  check.output("c", c_seen, {{"a", a_seen}, {"b", b_seen}});
  const Index order = side == Side::left ? c_seen.rows : c_seen.columns;
  check.size("a", a_seen.rows, a_seen.columns, order, order);
  check.size("b", b_seen.rows, b_seen.columns, c_seen.rows, c_seen.columns);
  check.same_layout("b", b_seen, "c", c_seen);
  if (is_complex<T> && s.hermitian()) check.same_layout("a", a_seen, "c", c_seen);
  check.options(options);

  const Input<T> a = stored(a_seen);
  const Input<T> b = stored(b_seen);
  const MatrixView<T> c = stored(c_seen);
  side = as_stored(side, c);
  s.uplo = as_stored(s.uplo, a);
  const Problem problem{Routine::symm, precision<T>, c.rows, c.columns, alpha == T(0) ? 0 : order};
  const auto directly = [&](cpu::Cores cores) {
    problem.fmas() == 0 ? scale(beta, c) : cpu::symm(cores, side, s, alpha, a, b, beta, c);
  };
  const auto submit = [&](Graph& graph) {
    algorithms::symm(side, s, alpha, cut(graph, a, factor_on(side)), cut(graph, b, Part::result),
                     beta, cut(graph, c, Part::result));
  };
  return run(problem, options, directly, submit, a, b, c);
}

/// syrk and herk if there is no b.
template <Scalar T>
Future update_symmetric(const Checks& check, Symmetry s, Op op, T alpha, In<T> a_seen,
                        std::optional<In<T>> b_seen, T beta, Operand<T> c_seen,
                        const Options& options) {
  check.flag("uplo", s.uplo);
  check.flag("op", op);
  if (is_complex<T> && op != Op::none && op != s.mirror)
    check.refuse("op", s.hermitian() ? "must not be transpose" : "must not be conjugate_transpose");
  const In<T> other = b_seen.value_or(a_seen);
  check.output("c", c_seen, {{"a", a_seen}, {"b", other}});
  const auto [n, k] = under(op, a_seen.rows, a_seen.columns);
  check.size("b", other.rows, other.columns, a_seen.rows, a_seen.columns);
  check.size("c", c_seen.rows, c_seen.columns, n, n);
  check.same_layout("b", other, "a", a_seen);
  if (is_complex<T> && s.hermitian()) check.same_layout("a", a_seen, "c", c_seen);
  check.options(options);

  const Input<T> a = stored(a_seen);
  const Input<T> b = stored(other);
  const MatrixView<T> c = stored(c_seen);
  op = (op == Op::none) == a.row_major ? s.mirror : Op::none;
  s.uplo = as_stored(s.uplo, c);
  if (c.row_major) alpha = s.mirrored(alpha);
  const Problem problem{b_seen ? Routine::syr2k : Routine::syrk, precision<T>, n, n,
                        alpha == T(0) ? 0 : k};
  const auto directly = [&](cpu::Cores cores) {
    if (problem.fmas() == 0) return scale(beta, c, s);
    b_seen ? cpu::syr2k(cores, s, op, alpha, a, b, beta, c)
           : cpu::syrk(cores, s, op, alpha, a, beta, c);
  };
  const auto submit = [&](Graph& graph) {
    const auto factor = [&](Input<T> x) { return cut(graph, x, Part::left_factor, op); };
    if (b_seen)
      algorithms::syr2k(s, op, alpha, factor(a), factor(b), beta, cut(graph, c, Part::result));
    else
      algorithms::syrk(s, op, alpha, factor(a), beta, cut(graph, c, Part::result));
  };
  return run(problem, options, directly, submit, a, b_seen ? b : Input<T>(), c);
}

}  // namespace

template <Scalar T>
Future symm(Side side, Uplo uplo, Value<T> alpha, In<T> a, In<T> b, Value<T> beta, Operand<T> c,
            const Options& options) {
  return multiply_symmetric(Checks("symm"), side, {uplo, Op::transpose}, alpha, a, b, beta, c,
                            options);
}

template <Scalar T>
Future hemm(Side side, Uplo uplo, Value<T> alpha, In<T> a, In<T> b, Value<T> beta, Operand<T> c,
            const Options& options) {
  return multiply_symmetric(Checks("hemm"), side, {uplo, Op::conjugate_transpose}, alpha, a, b,
                            beta, c, options);
}

template <Scalar T>
Future syrk(Uplo uplo, Op op, Value<T> alpha, In<T> a, Value<T> beta, Operand<T> c,
            const Options& options) {
  return update_symmetric<T>(Checks("syrk"), {uplo, Op::transpose}, op, alpha, a, {}, beta, c,
                             options);
}

template <Scalar T>
Future herk(Uplo uplo, Op op, Real<T> alpha, In<T> a, Real<T> beta, Operand<T> c,
            const Options& options) {
  return update_symmetric<T>(Checks("herk"), {uplo, Op::conjugate_transpose}, op, alpha, a, {},
                             beta, c, options);
}

template <Scalar T>
Future syr2k(Uplo uplo, Op op, Value<T> alpha, In<T> a, In<T> b, Value<T> beta, Operand<T> c,
             const Options& options) {
  return update_symmetric<T>(Checks("syr2k"), {uplo, Op::transpose}, op, alpha, a, b, beta, c,
                             options);
}

template <Scalar T>
Future her2k(Uplo uplo, Op op, Value<T> alpha, In<T> a, In<T> b, Real<T> beta, Operand<T> c,
             const Options& options) {
  return update_symmetric<T>(Checks("her2k"), {uplo, Op::conjugate_transpose}, op, alpha, a, b,
                             beta, c, options);
}

TESSERA_INSTANTIATE(symm);
TESSERA_INSTANTIATE(hemm);
TESSERA_INSTANTIATE(syrk);
TESSERA_INSTANTIATE(herk);
TESSERA_INSTANTIATE(syr2k);
TESSERA_INSTANTIATE(her2k);

}  // namespace tessera
