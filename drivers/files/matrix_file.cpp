#include "drivers/files/matrix_file.hpp"

#include <strings.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <random>

#include "drivers/support/errors.hpp"

namespace tessera::drivers {
namespace {

namespace fs = std::filesystem;

void naming_the_file(const std::string& path, auto work) {
  try {
    work();
  } catch (const std::invalid_argument& error) {
    refuse("{}: {}", path, error.what());
  }
}

bool has_extension(const fs::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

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
    Replacement replacement(path);
    work(replacement);
  } catch (const std::system_error& error) {
    refuse("cannot write {}: {}", path, error.code().message());
  }
}

}  // namespace

MatrixFile::MatrixFile(std::string path)
    : path_(std::move(path)), stream_(std::make_unique<std::ifstream>(path_, std::ios::binary)) {
  const int first = stream_->peek();
  if (stream_->fail()) refuse("cannot read {}: {}", path_, std::strerror(errno));
  naming_the_file(path_, [&] {
    if (first == 0x1f) refuse("the file is compressed; unpack it with gunzip");
    reader_ = first == 0x93 ? read_npy(*stream_) : read_matrix_market(*stream_);
  });
}

void MatrixFile::read_into(AnyMatrix target, bool target_is_complex) {
  naming_the_file(path_, [&] {
    if (header().is_complex && !target_is_complex)
      refuse("the matrix is complex, so --type must be c or z");
    reader_->read(target);
  });
}

void require_writable(const std::string& path) {
  if (!has_extension(path, ".npy") && !has_extension(path, ".mtx"))
    refuse("cannot write {}: the name must end in .npy or .mtx", path);
  with_replacement(path, [&](Replacement&) {
    if (fs::exists(path) && !fs::is_regular_file(path))
      refuse("cannot write {}: it is not a regular file", path);
  });
}

void write_matrix(const std::string& path, AnyMatrix matrix, bool as_vector) {
  with_replacement(path, [&](Replacement& replacement) {
    if (has_extension(path, ".npy"))
      write_npy(replacement.file(), matrix, as_vector);
    else
      write_matrix_market(replacement.file(), matrix);
    replacement.commit();
  });
}

}  // namespace tessera::drivers
