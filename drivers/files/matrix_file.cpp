#include "drivers/files/matrix_file.hpp"

#include <strings.h>

#include <cstring>
#include <filesystem>

#include "drivers/files/replace_file.hpp"
#include "drivers/support/errors.hpp"
#include "drivers/support/page_advice.hpp"
#include "runtime/replacement.hpp"

namespace tessera::drivers {
namespace {

void naming_the_file(const std::string& path, auto work) {
  try {
    work();
  } catch (const std::invalid_argument& error) {
    refuse("{}: {}", path, error.what());
  }
}

bool has_extension(const std::filesystem::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

bool has_matrix_name(const std::string& path) {
  return has_extension(path, ".npy") || has_extension(path, ".mtx");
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
    // One thread fills the matrix, and would spend most of its time on page faults.
    std::visit([](auto a) { advise_pages(a, MADV_HUGEPAGE); }, target);
    reader_->read(target);
  });
}

void refuse_matrix_name(std::string_view flag, const std::string& path) {
  if (has_matrix_name(path)) refuse("{} writes no matrix, and {} is the name of one", flag, path);
}

void require_writable(const std::string& path) {
  if (!has_matrix_name(path)) refuse("cannot write {}: the name must end in .npy or .mtx", path);
  if (runtime::standard_stream_at(path) != nullptr)
    refuse("cannot write {}: the program's own output goes there", path);
  require_replaceable(path);
}

void write_matrix(const std::string& path, AnyMatrix matrix, bool as_vector) {
  replace_file(path, [&](std::FILE* file) {
    has_extension(path, ".npy") ? write_npy(file, matrix, as_vector)
                                : write_matrix_market(file, matrix);
  });
}

}  // namespace tessera::drivers
