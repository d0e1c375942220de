#pragma once

#include <functional>
#include <tessera/matrix_view.hpp>

namespace tessera::drivers {

Index host_threads();

/// Calls part(first, end) on ranges that cover the columns of a matrix, each on a thread of its own
/// if the matrix is large.
void for_column_ranges(Index rows, Index columns, const std::function<void(Index, Index)>& part);

}  // namespace tessera::drivers
