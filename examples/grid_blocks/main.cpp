// Advances a reaction on grid blocks of unequal size. Nothing here says which device does what.
#include <cstdio>

#include "examples/grid_blocks/reaction.hpp"

using tessera::Index;
using tessera::Matrix;
using tessera::MatrixView;

struct Block {
  Block(Index rows, Index columns) : temperature(rows, columns), fuel(rows, columns) {
    temperature.write([&](MatrixView<double> m) { std::fill_n(m.data, rows * columns, 2.0); });
    fuel.write([&](MatrixView<double> m) { std::fill_n(m.data, rows * columns, 1.0); });
  }
  Matrix<double> temperature;
  Matrix<double> fuel;
};

int main(int argc, char** argv) try {
  const Index scale = argc > 1 ? std::atol(argv[1]) : 40;
  std::vector<Block> blocks;
  for (const auto& [rows, columns] : {std::pair(20, 15), {3, 30}, {9, 9}, {1, 1}, {14, 2}})
    blocks.emplace_back(rows * scale, columns * scale);

  tessera::TileKernel<const double, double> kernel{
      "reaction", [](tessera::Corner, auto temperature, auto fuel) {
        for (Index j = 0; j < fuel.columns; ++j)
          for (Index i = 0; i < fuel.rows; ++i) fuel(i, j) = react(fuel(i, j), temperature(i, j));
      }};
#ifdef WITH_CUDA
  kernel.cuda = react_on_gpu;
#endif

  double expected = 1;
  for (int step = 1; step <= 4; ++step) {
    std::vector<tessera::Future> calls;
    calls.reserve(blocks.size());
    for (Block& block : blocks)
      calls.push_back(
          tessera::for_each_tile(kernel, reads(block.temperature), updates(block.fuel)));
    Index on_cores = 0;
    Index on_gpus = 0;
    for (const tessera::Future& call : calls) {
      on_cores += call->cpu.tasks;
      on_gpus += call->all_gpus().tasks;
    }
    std::printf("step %d: %ld tiles on cores, %ld on GPUs\n", step, on_cores, on_gpus);
    expected = react(expected, 2);
  }

  bool is_right = true;
  for (const Block& block : blocks)
    block.fuel.read([&](MatrixView<const double> m) {
      is_right &= std::all_of(m.data, m.data + m.rows * m.columns,
                              [&](double x) { return std::abs(x - expected) < 1e-12; });
    });
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
