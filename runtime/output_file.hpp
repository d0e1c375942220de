#pragma once

#include <cstring>
#include <memory>
#include <sstream>

#include "runtime/replacement.hpp"

namespace tessera::runtime {

/// Where a setting sends a call's text, if anywhere. It may be a pipe. It is opened before the
/// call's work, so that a bad path is a bad argument.
class OutputFile {
 public:
  OutputFile(const char* setting, const std::string& path) {
    if (path.empty()) return;
    complaint_ = std::string(setting) + ": cannot write '" + path + "': ";
    file_ = standard_stream_at(path);
    if (file_ != nullptr) return;
    own_.reset(file_ = std::fopen(path.c_str(), "we"));
    if (file_ == nullptr) throw std::invalid_argument(complaint_ + std::strerror(errno));
  }

  [[nodiscard]] bool is_open() const { return file_ != nullptr; }

  /// With what compose(std::ostream&) writes.
  void fill(const auto& compose) const {
    if (!is_open()) return;
    std::ostringstream text;
    text.imbue(std::locale::classic());
    compose(text);
    if (std::fputs(std::move(text).str().c_str(), file_) < 0 || std::fflush(file_) != 0)
      throw std::runtime_error(complaint_ + std::strerror(errno));
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string complaint_;
  std::FILE* file_ = nullptr;
  std::unique_ptr<std::FILE, Close> own_;
};

}  // namespace tessera::runtime
