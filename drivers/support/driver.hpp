/// What tessera-gemm and tessera-lu do alike: time a workload, check it and print the result.
#pragma once

#include <future>
#include <tessera/machine.hpp>
#include <tessera/report.hpp>

#include "drivers/files/matrix_file.hpp"
#include "drivers/support/command_line.hpp"

namespace tessera::drivers {

class Driver {
 public:
  Driver(const std::string& routine, const std::string& description, std::string k_name);

  /// Runs `program`, or hands the arguments to the simulator or to the driver for MPI.
  int main(int argc, char** argv, const std::function<ExitStatus()>& program);

  /// Opens the input files, and refuses flags that make no sense beside them.
  std::vector<MatrixFile> open(const std::vector<std::string>& paths) const;
  [[nodiscard]] char type_for(const std::vector<MatrixFile>& files) const;

  /// Side by side, and while the runtime starts.
  template <Scalar T>
  std::vector<HostMatrix<T>> read(std::vector<MatrixFile>& files) const {
    std::vector<std::future<HostMatrix<T>>> reads(files.size());
    std::ranges::transform(files, reads.begin(), [](MatrixFile& file) {
      return std::async(std::launch::async, &MatrixFile::read<T>, &file);
    });
    start(flags.options);
    std::vector<HostMatrix<T>> matrices(files.size());
    std::ranges::transform(reads, matrices.begin(), [](auto& read) { return read.get(); });
    return matrices;
  }

  [[nodiscard]] std::vector<Shape> generated_shapes(std::string_view k_flag) const;

  /// Once: starts the runtime, and has a GPU load its kernels by running a small workload untimed.
  void warm_up(const std::function<void(const Options&)>& small_workload);

  /// Runs the workload --repeat times. annotate(record) may add to each result.
  void measure(char type, auto& workload, const std::function<void(Record&)>& annotate = {}) {
    for (Index run = 0; run < repeat_; ++run) {
      workload.reset();
      Record record = time(type, workload.shape(), workload.flops(),
                           [&](const Options& options) { return workload.run(options); });
      if (!skip_check_) judge(record, workload.residual());
      if (annotate) annotate(record);
      print(record);
    }
  }

  Record time(char type, Shape shape, double flops,
              const std::function<Report(const Options&)>& call) const;
  void print(const Record& record);
  /// To the file that -o names, if any.
  void save(AnyMatrix result, bool as_vector = false);
  void remark(const std::string& text) const { table_->remark(text); }
  /// Says on standard error what is wrong with a result, and makes the exit status say so.
  void fail(const std::string& message);
  [[nodiscard]] ExitStatus status() const { return status_; }

  CommonFlags flags;
  CommandLine command_line;
  std::string output;
  std::string platform;
  std::string grid_name;

 private:
  void judge(Record& record, double residual);

  std::string routine_;
  std::string k_name_;
  Index repeat_ = 1;
  bool skip_check_ = false;
  bool breakdown_ = false;
  bool has_failed_check_ = false;
  std::optional<Table> table_;
  ExitStatus status_ = success;
};

/// The version and the hardware, in one line. Starts the runtime.
std::string describe_machine(const Options& options);

}  // namespace tessera::drivers
