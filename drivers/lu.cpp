#include <cmath>
#include <limits>

#include "drivers/support/driver.hpp"
#include "drivers/support/memory.hpp"
#include "drivers/support/workloads.hpp"

namespace tessera::drivers {
namespace {

template <Scalar T>
double log_abs_determinant(MatrixView<T> lu) {
  double sum = 0;
  for (Index i = 0; i < lu.rows; ++i) sum += std::log(static_cast<double>(std::abs(lu(i, i))));
  return sum;
}

/// The first pivot, counting from 1, that is no more than the rounding error of the sum that made
/// it. Rounding often leaves such a pivot where a singular matrix has a zero.
template <Scalar T>
Index first_negligible_pivot(MatrixView<T> lu) {
  for (Index j = 0; j < lu.columns; ++j) {
    double terms = 0;
    for (Index i = 0; i < j; ++i) terms += std::abs(lu(j, i) * lu(i, j));
    if (std::abs(lu(j, j)) < 4 * std::numeric_limits<Real<T>>::epsilon() * terms) return j + 1;
  }
  return 0;
}

class LuDriver : public Driver {
 public:
  LuDriver()
      : Driver("lu",
               "Factors A = P L U and solves A X = B, for files or generated matrices.\n"
               "-o writes X if --rhs is given, and otherwise L and U in one matrix.",
               "rhs") {
    command_line.text("file", "A", path_, "Matrix Market or .npy file");
    command_line.text("--rhs", "FILE|SIZES", rhs_,
                      "B, or how many columns of it to generate (default: 1 if A is square)");
  }

  ExitStatus run() {
    std::vector<std::string> paths;
    if (!path_.empty()) paths.push_back(path_);
    if (rhs_is_file()) paths.push_back(rhs_);
    if (rhs_is_file() && path_.empty()) refuse("--rhs {} needs a file for A as well", rhs_);
    files_ = open(paths);
    type_ = type_for(files_);
    with_type(type_, [this]<Scalar T>() { factor<T>(); });
    return status();
  }

 private:
  [[nodiscard]] bool rhs_is_file() const {
    return rhs_.find_first_not_of("0123456789,:x") != std::string::npos || rhs_.starts_with('x');
  }

  std::vector<Shape> shapes() {
    if (!files_.empty()) {
      flags.sizes.m = std::to_string(files_[0].header().rows);
      flags.sizes.n = std::to_string(files_[0].header().columns);
    }
    flags.sizes.k = rhs_is_file() ? std::to_string(files_[1].header().columns) : rhs_;
    std::vector<Shape> shapes = generated_shapes("--rhs");
    for (auto& [m, n, k] : shapes) {
      if (rhs_.empty()) k = m == n ? 1 : 0;
      if (k > 0 && m != n) refuse("cannot solve: the matrix is {} x {}, not square", m, n);
      if (rhs_is_file() && files_[1].header().rows != m)
        refuse("{} has {} rows, but {} has {}", rhs_, files_[1].header().rows, path_, m);
    }
    return shapes;
  }

  template <Scalar T>
  void factor() {
    const std::vector<Shape> all = shapes();
    // A file's contents are kept for the check, where a generated matrix is generated again.
    for (const Shape shape : all)
      require_memory(Factorization<T>::bytes(shape) * (files_.empty() ? 1 : 2) + check_bytes(shape),
                     fmt::format("a {} x {} factorization", shape.m, shape.n));
    const std::vector<HostMatrix<T>> inputs = read<T>(files_);

    for (const Shape shape : all) {
      auto work = Factorization<T>::random(shape, flags.seed);
      if (!inputs.empty()) work.a = Source<T>::of(inputs[0].view());
      if (rhs_is_file()) work.b = Source<T>::of(inputs[1].view());
      warm_up([](const Options& options) {
        auto small = Factorization<T>::random({1536, 1536, 1}, 0);
        small.reset();
        small.run(options);
      });
      factor_and_report(work);
    }
  }

  template <Scalar T>
  void factor_and_report(Factorization<T>& work) {
    const bool is_square = work.lu.rows == work.lu.columns;
    const double norm = files_.empty() ? 0 : Residual<T>::one_norm(work.a);
    Index negligible = 0;
    measure(type_, work, [&](Record& record) {
      if (!files_.empty() && is_square) negligible = first_negligible_pivot(work.lu.view());
      record["info"] = work.info;
      record["singular"] = work.info != 0 || negligible != 0;
      if (record["singular"]) record["passed"] = false;
      if (files_.empty()) return;
      record["norm1"] = norm;
      record["log_abs_det"] = is_square ? log_abs_determinant(work.lu.view()) : NAN;
    });

    if (!files_.empty()) {
      std::string determinant = is_square ? "singular" : "not square";
      if (is_square && work.info == 0 && negligible == 0)
        determinant = fmt::format("ln |det| = {:.8f}", log_abs_determinant(work.lu.view()));
      remark(fmt::format("1-norm = {:.10g}, {}", norm, determinant));
    }
    if (work.info != 0)
      fail(fmt::format("the {1} singular: pivot {0} is zero (info = {0})", work.info,
                       is_square ? "matrix is" : "factor U is"));
    else if (negligible != 0)
      fail(fmt::format("the matrix is singular to working precision at pivot {}", negligible));
    save_factors_or_solution(work);
  }

  template <Scalar T>
  void save_factors_or_solution(Factorization<T>& work) {
    if (rhs_.empty() || (work.x.columns == 0 && !rhs_is_file()))
      save(work.lu.view());
    else if (work.info == 0)
      save(work.x.view(), rhs_is_file() && files_[1].header().is_vector);
  }

  std::string path_;
  std::string rhs_;
  std::vector<MatrixFile> files_;
  char type_ = 'd';
};

}  // namespace
}  // namespace tessera::drivers

int main(int argc, char** argv) {
  tessera::drivers::LuDriver driver;
  return driver.main(argc, argv, [&] { return driver.run(); });
}
