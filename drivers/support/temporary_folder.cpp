#include "drivers/support/temporary_folder.hpp"

#include <cstdlib>
#include <cstring>

#include "drivers/support/errors.hpp"

namespace tessera::drivers {

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "tessera-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) refuse("cannot make {}: {}", name, std::strerror(errno));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tessera::drivers
