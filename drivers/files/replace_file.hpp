#pragma once

#include <cstdio>
#include <functional>
#include <string>

namespace tessera::drivers {

/// Writes a file that appears whole or not at all.
void replace_file(const std::string& path, const std::function<void(std::FILE*)>& write);

/// Refuses, before any work is done, a path that replace_file could not write.
void require_replaceable(const std::string& path);

}  // namespace tessera::drivers
