#include <tessera/blas.hpp>

#include "api/call.hpp"
#include "codelets/product.hpp"
#include "runtime/batch.hpp"

namespace tessera {
namespace {

template <Scalar T>
void check_product(const Checks& check, Op op_a, Op op_b, In<T> a, In<T> b, Operand<T> c) {
  check.flag("op_a", op_a);
  check.flag("op_b", op_b);
  check.output("c", c, {{"a", a}, {"b", b}});
  const auto [m, k] = under(op_a, a.rows, a.columns);
  const auto [b_rows, n] = under(op_b, b.rows, b.columns);
  check.size(op_b == Op::none ? "b" : "b, transposed,", b_rows, n, k, n);
  check.size("c", c.rows, c.columns, m, n);
}

template <Scalar T>
Problem problem_of(const Product<T>& p) {
  return {Routine::gemm, precision<T>, p.c.rows, p.c.columns, p.alpha == T(0) ? 0 : depth(p)};
}

template <Scalar T>
void multiply_directly(cpu::Cores cores, const Product<T>& p) {
  if (p.c.empty() || problem_of(p).k == 0) return scale(p.beta, p.c);
  cpu::gemm(cores, p.op_a, p.op_b, p.alpha, p.a, p.b, p.beta, p.c);
}

template <Scalar T>
void submit_product(Graph& graph, const Product<T>& p) {
  algorithms::gemm(p.op_a, p.op_b, p.alpha, cut(graph, p.a, Part::left_factor, p.op_a),
                   cut(graph, p.b, Part::right_factor, p.op_b), p.beta,
                   cut(graph, p.c, Part::result));
}

}  // namespace

template <Scalar T>
Future gemm(Op op_a, Op op_b, Value<T> alpha, In<T> a, In<T> b, Value<T> beta, Operand<T> c,
            const Options& options) {
  const Checks check("gemm");
  check_product(check, op_a, op_b, a, b, c);
  check.options(options);
  Product<T> p{check.op_for_layouts("a", op_a, a, c),
               check.op_for_layouts("b", op_b, b, c),
               alpha,
               stored(a),
               stored(b),
               beta,
               stored(c)};
  if (c.row_major) {
    std::swap(p.op_a, p.op_b);
    std::swap(p.a, p.b);
  }
  return run(
      problem_of(p), options, [&](cpu::Cores cores) { multiply_directly(cores, p); },
      [&](Graph& graph) { submit_product(graph, p); }, p.a, p.b, p.c);
}

template <Scalar T>
Report gemm_batch(std::span<const Product<T>> products, const Options& options) {
  Checks("gemm_batch").options(options);
  runtime::Batch batch;
  batch.size = std::ssize(products);
  batch.problem = [&](Index i) {
    const Product<T>& p = products[i];
    check_product<T>(Checks("gemm_batch", i), p.op_a, p.op_b, p.a, p.b, p.c);
    return problem_of(p);
  };
  batch.directly = [&](Index i) { multiply_directly({}, products[i]); };
  batch.submit = [&](Graph& graph, Index i) {
    graph.begin_item();
    submit_product(graph, products[i]);
  };
  batch.operands = [&](Index i) {
    using detail::AnyMatrix;
    return std::array{AnyMatrix::of(products[i].a), AnyMatrix::of(products[i].b),
                      AnyMatrix::of(products[i].c)};
  };
  return runtime::dispatch(batch, options);
}

TESSERA_INSTANTIATE(gemm);
TESSERA_INSTANTIATE(gemm_batch);

}  // namespace tessera
