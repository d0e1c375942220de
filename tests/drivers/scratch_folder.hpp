#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "drivers/files/matrix_file.hpp"
#include "runtime/temporary_folder.hpp"

namespace tessera::drivers {

/// Runs each test in an empty folder of its own.
class InScratchFolder : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::current_path(folder_.path()); }
  void TearDown() override { std::filesystem::current_path(original_); }

  static std::string put(const std::string& name, const std::string& contents) {
    std::ofstream(name, std::ios::binary) << contents;
    return name;
  }
  static std::string contents(const std::string& name) {
    return (std::ostringstream() << std::ifstream(name, std::ios::binary).rdbuf()).str();
  }
  /// Column by column.
  template <Scalar T = double>
  static std::vector<T> values(const std::string& name) {
    const HostMatrix<T> matrix = MatrixFile(name).read<T>();
    return {matrix.data, matrix.data + matrix.rows * matrix.columns};
  }

 private:
  std::filesystem::path original_ = std::filesystem::current_path();
  runtime::TemporaryFolder folder_;
};

}  // namespace tessera::drivers
