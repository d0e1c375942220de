#include <tessera/batch.hpp>
#include <tessera/lapack.hpp>
#include <tessera/matrix.hpp>

#include "api/call.hpp"
#include "runtime/batch.hpp"

namespace tessera {
namespace {

template <class T>
TileGrid<T> in_columns(Graph& graph, MatrixView<T> matrix, Runs runs = Runs::whole_columns) {
  return {graph, matrix, graph.plan().tile_m, graph.plan().tile_n, runs};
}

/// The first `count`.
template <class I>
MatrixView<I> stored_pivots(const Checks& check, const Operand<I>& ipiv, Index count) {
  check.room_for_pivots(ipiv, count);
  MatrixView<I> view = stored(ipiv);
  view.rows = view.ld = count;
  return view;
}

/// A pivot out of range would be followed out of the matrix.
MatrixView<const Index> trusted_pivots(const Checks& check, const Operand<const Index>& ipiv,
                                       Index count) {
  const MatrixView<const Index> view = stored_pivots(check, ipiv, count);
  const auto examine = [&](void*) { check.pivots({view.data, view.data + count}); };
  if (view.resident == nullptr)
    examine(nullptr);
  else if (view.resident->pivots_of_rows != count)
    detail::visit(view.resident, Access::read, examine);
  return view;
}

/// What is left of a transposed solve after the one with U.
template <Scalar T>
void undo_l_and_swaps(cpu::Cores cores, Op op, Input<T> lu, MatrixView<const Index> ipiv,
                      MatrixView<T> b) {
  cpu::trsm(cores, l_factor(op), T(1), lu, b);
  cpu::laswp(cores, Direction::backward, ipiv, b);
}

template <Scalar T>
void solve_directly(cpu::Cores cores, Op op, Input<T> lu, MatrixView<const Index> ipiv,
                    MatrixView<T> b) {
  if (b.empty()) return;
  if (op == Op::none) {
    cpu::laswp(cores, Direction::forward, ipiv, b);
    cpu::trsm(cores, l_factor(), T(1), lu, b);
  }
  cpu::trsm(cores, u_factor(op), T(1), lu, b);
  if (op != Op::none) undo_l_and_swaps(cores, op, lu, ipiv, b);
}

/// getrf has a b with no columns.
template <Scalar T>
struct Elimination {
  Elimination(const Checks& check, Operand<T> a, Operand<Index> ipiv, Operand<T> b)
      : a(stored(a)), ipiv(stored_pivots(check, ipiv, std::min(a.rows, a.columns))), b(stored(b)) {
    check.column_major("a", a);
    check.column_major("b", b);
  }

  [[nodiscard]] Problem problem() const {
    return {Routine::gesv, precision<T>, a.rows, a.columns, b.columns};
  }

  void directly(cpu::Cores cores) const {
    if (a.empty()) return;
    cpu::getrf(cores, a, ipiv);
    cpu::find_zero_pivot<T>(cores, a, 0);
    if (*cores.info == 0) solve_directly<T>(cores, Op::none, a, ipiv, b);
  }

  void submit(Graph& graph) const {
    const TileGrid<T> tiles = in_columns(graph, a);
    const TileGrid<Index> pivots = in_columns(graph, ipiv, Runs::pivots);
    algorithms::getrf(tiles, pivots);
    graph.go_on_only_if_regular();
    // A GPU takes as long over a small thin solve as over its factors, which come home anyway.
    if (graph.plan().is_batch && b.columns <= 8) graph.go_on_with_cores();
    if (!b.empty()) algorithms::getrs(Op::none, tiles, pivots, in_columns(graph, b));
  }

  [[nodiscard]] Future start(const Options& options) const {
    Future future = run(
        problem(), options, [this](cpu::Cores cores) { directly(cores); },
        [this](Graph& graph) { submit(graph); }, a, ipiv, b);
    if (ipiv.resident != nullptr) ipiv.resident->pivots_of_rows = a.rows;
    return future;
  }

  MatrixView<T> a;
  MatrixView<Index> ipiv;
  MatrixView<T> b;
};

}  // namespace

template <Scalar T>
Future getrf(Operand<T> a, Pivots<Index> ipiv, const Options& options) {
  const Checks check("getrf");
  check.output("a", a, {});
  check.options(options);
  return Elimination<T>(check, a, ipiv, {}).start(options);
}

template <Scalar T>
Future gesv(Operand<T> a, Pivots<Index> ipiv, Operand<T> b, const Options& options) {
  const Checks check("gesv");
  check.system("a", a, b);
  check.options(options);
  return Elimination<T>(check, a, ipiv, b).start(options);
}

template <Scalar T>
Future getrs(Op op, In<T> lu_seen, Pivots<const Index> ipiv, Operand<T> b_seen,
             const Options& options) {
  const Checks check("getrs");
  check.flag("op", op);
  check.system("lu", lu_seen, b_seen);
  check.column_major("lu", lu_seen);
  check.column_major("b", b_seen);
  check.options(options);
  const Input<T> lu = stored(lu_seen);
  const MatrixView<const Index> pivots = trusted_pivots(check, ipiv, lu.rows);
  const MatrixView<T> b = stored(b_seen);
  const auto submit = [&](Graph& graph) {
    algorithms::getrs(op, in_columns(graph, lu), in_columns(graph, pivots, Runs::pivots),
                      in_columns(graph, b));
  };
  return run(
      {Routine::getrs, precision<T>, lu.rows, lu.rows, b.columns}, options,
      [&](cpu::Cores cores) { solve_directly(cores, op, lu, pivots, b); }, submit, lu, pivots, b);
}

template <Scalar T>
Future getri(Operand<T> lu_seen, Pivots<const Index> ipiv, const Options& options) {
  const Checks check("getri");
  check.system<T>("lu", lu_seen, {nullptr, lu_seen.rows, 0});
  check.column_major("lu", lu_seen);
  check.options(options);
  const MatrixView<T> lu = stored(lu_seen);
  const Index n = lu.rows;
  const MatrixView<const Index> pivots = trusted_pivots(check, ipiv, n);
  const auto directly = [&](cpu::Cores cores) {
    cpu::find_zero_pivot<T>(cores, lu, 0);
    if (*cores.info != 0 || n == 0) return;
    const runtime::HostMemory memory(n * n * Index{sizeof(T)});
    const MatrixView<T> work(memory.as<T>(), n, n);
    cpu::set_identity(cores, work, 0);
    // In bands, to skip most of the identity's zeros.
    const Index band = round_up(ceil_div(n, 6), 16);
    for (Index j = 0; j < n; j += band)
      cpu::trsm(cores, u_factor(Op::transpose), T(1), lu.block(j, j, n - j, n - j),
                work.block(j, j, n - j, std::min(band, n - j)));
    undo_l_and_swaps<T>(cores, Op::transpose, lu, pivots, work);
    cpu::transpose<T>(cores, work, lu);
  };
  const auto submit = [&](Graph& graph) {
    const MatrixView<T> work(graph.add_workspace(n * n * Index{sizeof(T)}).template as<T>(), n, n);
    algorithms::getri(in_columns(graph, lu), in_columns(graph, pivots, Runs::pivots),
                      in_columns(graph, work, Runs::workspace));
  };
  return run({Routine::getri, precision<T>, n, n, n}, options, directly, submit, lu, pivots);
}

template <Scalar T>
Report gesv_batch(std::span<LinearSystem<T>> systems, const Options& options) {
  Checks("gesv_batch").options(options);
  std::vector<Elimination<T>> items;
  items.reserve(systems.size());
  for (const LinearSystem<T>& system : systems) {
    const Checks check("gesv_batch", std::ssize(items));
    check.system("a", system.a, system.b);
    items.emplace_back(check, system.a, Pivots<Index>(system.ipiv), system.b);
  }
  for (LinearSystem<T>& system : systems) system.info = 0;
  runtime::Batch batch;
  batch.size = std::ssize(items);
  batch.problem = [&](Index i) { return items[i].problem(); };
  batch.directly = [&](Index i) { items[i].directly({.info = &systems[i].info}); };
  batch.submit = [&](Graph& graph, Index i) {
    graph.begin_item(&systems[i].info);
    items[i].submit(graph);
  };
  batch.operands = [&](Index i) {
    using detail::AnyMatrix;
    return std::array{AnyMatrix::of(items[i].a), AnyMatrix::of(items[i].ipiv),
                      AnyMatrix::of(items[i].b)};
  };
  Report report = runtime::dispatch(batch, options);
  const auto singular =
      std::find_if(systems.begin(), systems.end(), [](auto& system) { return system.info != 0; });
  if (singular != systems.end()) report.info = singular - systems.begin() + 1;
  return report;
}

TESSERA_INSTANTIATE(getrf);
TESSERA_INSTANTIATE(getrs);
TESSERA_INSTANTIATE(gesv);
TESSERA_INSTANTIATE(getri);
TESSERA_INSTANTIATE(gesv_batch);

}  // namespace tessera
