#pragma once

#include "runtime/bytes.hpp"

namespace tessera::runtime {

/// Copies a block that this core will not read again, so it need not pass through its cache.
void copy_block(Bytes from, Bytes to, int mode);

}  // namespace tessera::runtime
