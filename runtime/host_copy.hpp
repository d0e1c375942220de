#pragma once

#include "runtime/bytes.hpp"

namespace tessera::runtime {

enum class Stores {
  cached,     ///< The GPU can read the result from the cache, which spares the memory bus.
  streaming,  ///< Each core is faster, because it need not fetch the lines that it overwrites.
};

/// Faster than a memcpy a column, which stalls at each page of a source that is not in cache.
void copy_block(Bytes from, Bytes to, Stores stores);

}  // namespace tessera::runtime
