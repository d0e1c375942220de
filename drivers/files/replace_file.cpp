#include "drivers/files/replace_file.hpp"

#include <cstring>

#include "drivers/support/errors.hpp"
#include "runtime/replacement.hpp"

namespace tessera::drivers {
namespace {

namespace fs = std::filesystem;

using runtime::Replacement;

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
  if (std::FILE* stream = runtime::standard_stream_at(path)) {
    write(stream);
    if (std::fflush(stream) != 0) refuse("cannot write {}: {}", path, std::strerror(errno));
    return;
  }
  with_replacement(path, [&](Replacement& replacement) {
    write(replacement.file());
    replacement.sync();
    replacement.commit();
  });
}

void require_replaceable(const std::string& path) {
  if (runtime::standard_stream_at(path) == nullptr) with_replacement(path, [](Replacement&) {});
}

}  // namespace tessera::drivers
