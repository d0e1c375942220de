/// Tiles as StarPU data: registration, and the copies that StarPU asks for.
#pragma once

#include <starpu.h>

#include "runtime/slab.hpp"

namespace tessera::runtime {

/// The tile's handle, registered in place on the caller's memory if this is its first use.
starpu_data_handle_t handle_of(Tile& tile);

/// Brings the tile home if it is not there yet, and forgets its other copies.
void unregister(Tile& tile);

/// Where a run lies on a GPU, or on Seat::host.
Bytes locate(const Run& run, int gpu);

}  // namespace tessera::runtime
