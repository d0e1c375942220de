#include "drivers/files/replace_file.hpp"

#include <unistd.h>

#include <filesystem>
#include <random>

#include "drivers/support/errors.hpp"

namespace tessera::drivers {
namespace {

namespace fs = std::filesystem;

/// A file that takes its target's place only once it is safely on disk.
class Replacement {
 public:
  explicit Replacement(const std::string& path)
      : target_(fs::weakly_canonical(fs::absolute(path))),
        draft_(target_.parent_path() / fmt::format(".tessera-{:08x}.tmp", std::random_device()())),
        file_(std::fopen(draft_.c_str(), "wbx")) {
    if (file_ == nullptr) fail();
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    std::fclose(file_);
    std::remove(draft_.c_str());
  }

  [[nodiscard]] std::FILE* file() const { return file_; }

  void commit() {
    if (std::fflush(file_) != 0 || std::ferror(file_) != 0 || fsync(fileno(file_)) != 0) fail();
    if (fs::exists(target_)) fs::permissions(draft_, fs::status(target_).permissions());
    fs::rename(draft_, target_);
  }

 private:
  [[noreturn]] static void fail() { throw std::system_error(errno, std::generic_category()); }

  fs::path target_;
  fs::path draft_;
  std::FILE* file_;
};

void with_replacement(const std::string& path, auto work) {
  try {
    if (fs::exists(path) && !fs::is_regular_file(path))
      refuse("cannot write {}: it is not a regular file", path);
    Replacement replacement(path);
    work(replacement);
  } catch (const std::system_error& error) {
    refuse("cannot write {}: {}", path, error.code().message());
  }
}

}  // namespace

void replace_file(const std::string& path, const std::function<void(std::FILE*)>& write) {
  with_replacement(path, [&](Replacement& replacement) {
    write(replacement.file());
    replacement.commit();
  });
}

void require_replaceable(const std::string& path) {
  with_replacement(path, [](Replacement&) {});
}

}  // namespace tessera::drivers
