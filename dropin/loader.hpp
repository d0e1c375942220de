#pragma once

#include <string>

#include "dropin/backend.hpp"

namespace tessera::dropin {

/// Loads and starts the runtime, once. Returns null, and says why, if that has failed.
const Backend* load_backend(std::string& error);

/// Whether load_backend has been called.
bool is_start_paid();
/// From then on the runtime would keep to one core.
bool is_exiting();

}  // namespace tessera::dropin
