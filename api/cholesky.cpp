#include <tessera/lapack.hpp>

#include "api/call.hpp"

namespace tessera {
namespace {

/// A row-major Hermitian matrix lies in memory as its conjugate, which has the same factor in the
/// other triangle; and a row-major b is solved for from the right.
template <Scalar T>
struct Cholesky {
  Cholesky(const Checks& check, Uplo seen, const char* name, In<T> a, Operand<T> b_seen)
      : side(as_stored(Side::left, b_seen)), uplo(as_stored(seen, a)), b(stored(b_seen)) {
    check.flag("uplo", seen);
    check.system(name, a, b_seen);
    if (is_complex<T> && !b.empty()) check.same_layout("b", b_seen, name, a);
  }

  void solve_directly(cpu::Cores cores, Input<T> factor) const {
    for (const Triangle t : cholesky_solves(side, uplo))
      if (!b.empty()) cpu::trsm(cores, t, T(1), factor, b);
  }

  Side side;
  Uplo uplo;
  MatrixView<T> b;
};

template <Scalar T>
Future factor_and_solve_definite(const Checks& check, Uplo uplo, Operand<T> a_seen, Operand<T> b,
                                 const Options& options) {
  const Cholesky<T> system(check, uplo, "a", a_seen, b);
  check.options(options);
  const MatrixView<T> a = stored(a_seen);
  const auto directly = [&](cpu::Cores cores) {
    cpu::potrf(cores, system.uplo, a, 0);
    if (*cores.info == 0) system.solve_directly(cores, a);
  };
  const auto submit = [&](Graph& graph) {
    const TileGrid<T> tiles = cut(graph, a, Part::result);
    if (b.empty()) return algorithms::potrf(system.uplo, tiles);
    algorithms::posv(system.side, system.uplo, tiles, cut(graph, system.b, Part::result));
  };
  return run({Routine::posv, precision<T>, a.rows, a.rows, b.columns}, options, directly, submit, a,
             system.b);
}

}  // namespace

template <Scalar T>
Future potrf(Uplo uplo, Operand<T> a, const Options& options) {
  return factor_and_solve_definite(Checks("potrf"), uplo, a, {nullptr, a.rows, 0}, options);
}

template <Scalar T>
Future posv(Uplo uplo, Operand<T> a, Operand<T> b, const Options& options) {
  return factor_and_solve_definite(Checks("posv"), uplo, a, b, options);
}

template <Scalar T>
Future potrs(Uplo uplo, In<T> factor, Operand<T> b, const Options& options) {
  const Checks check("potrs");
  const Cholesky<T> system(check, uplo, "factor", factor, b);
  check.options(options);
  const Input<T> a = stored(factor);
  const auto submit = [&](Graph& graph) {
    algorithms::potrs(system.side, system.uplo, cut(graph, a, factor_on(system.side)),
                      cut(graph, system.b, Part::result));
  };
  return run(
      {Routine::potrs, precision<T>, system.b.rows, system.b.columns, a.rows}, options,
      [&](cpu::Cores cores) { system.solve_directly(cores, a); }, submit, a, system.b);
}

TESSERA_INSTANTIATE(potrf);
TESSERA_INSTANTIATE(posv);
TESSERA_INSTANTIATE(potrs);

}  // namespace tessera
