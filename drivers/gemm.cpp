#include "drivers/support/driver.hpp"
#include "drivers/support/memory.hpp"
#include "drivers/support/workloads.hpp"

namespace tessera::drivers {
namespace {

class GemmDriver : public Driver {
 public:
  GemmDriver()
      : Driver("gemm", "Computes C = alpha A B + beta C, for files or generated matrices.", "k") {
    command_line.texts("files", "A B [C]", paths_, "Matrix Market or .npy files");
    command_line.product(form_);
  }

  ExitStatus run() {
    if (paths_.size() == 1 || paths_.size() > 3) refuse("give the files A and B, and perhaps C");
    if (paths_.size() == 2 && command_line.given("--beta") && form_.beta != 0)
      refuse("--beta needs a third file, C");
    files_ = open(paths_);
    type_ = type_for(files_);
    with_type(type_, [this]<Scalar T>() { multiply<T>(); });
    return status();
  }

 private:
  [[nodiscard]] Shape shape_of_files() const {
    const auto size_under = [](Op op, const MatrixFile& file) {
      return under(op, file.header().rows, file.header().columns);
    };
    const auto [m, k] = size_under(form_.op_a, files_[0]);
    const auto [b_rows, n] = size_under(form_.op_b, files_[1]);
    if (k != b_rows)
      refuse("cannot multiply {} ({} x {}) by {} ({} x {})", paths_[0], m, k, paths_[1], b_rows, n);
    if (files_.size() == 3 && size_under(Op::none, files_[2]) != std::pair(m, n))
      refuse("{} must be {} x {}, like the product", paths_[2], m, n);
    return {m, n, k};
  }

  template <Scalar T>
  void multiply() {
    for (const double factor : {form_.alpha, form_.beta})
      if (T rounded; !narrow(factor, rounded))
        refuse("{} is too large for single precision", factor);
    const std::vector<Shape> shapes =
        files_.empty() ? generated_shapes("-k") : std::vector{shape_of_files()};
    for (const auto [m, n, k] : shapes)
      require_memory(Multiplication<T>::bytes({m, n, k}) + check_bytes({m, n, k}) +
                         (files_.size() == 3 ? 1.0 * sizeof(T) * m * n : 0),
                     fmt::format("a {} x {} x {} product", m, n, k));

    std::vector<HostMatrix<T>> inputs = read<T>(files_);
    const auto load = [&](Shape shape) -> Multiplication<T> {
      if (files_.empty()) return Multiplication<T>::random(form_, shape, flags.seed);
      if (files_.size() == 2) form_.beta = 0;
      return {form_, std::move(inputs[0]), std::move(inputs[1]),
              files_.size() == 3 ? Source<T>::of(inputs[2].view())
                                 : Source<T>::random(shape.m, shape.n, 0)};
    };
    for (const Shape shape : shapes) {
      Multiplication<T> product = load(shape);
      warm_up([&](const Options& options) {
        Multiplication<T>::random(form_, {1024, 1024, 1024}, 0).run(options);
      });
      measure(type_, product);
      save(product.c.view(), !files_.empty() && files_[1].header().is_vector && shape.n == 1);
    }
  }

  std::vector<std::string> paths_;
  ProductForm form_;
  std::vector<MatrixFile> files_;
  char type_ = 'd';
};

}  // namespace
}  // namespace tessera::drivers

int main(int argc, char** argv) {
  tessera::drivers::GemmDriver driver;
  return driver.main(argc, argv, [&] { return driver.run(); });
}
