#pragma once

#include <string>

namespace tessera::drivers {

/// A .npy file of version 1, with a header of under 256 bytes.
inline std::string npy_bytes(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

}  // namespace tessera::drivers
