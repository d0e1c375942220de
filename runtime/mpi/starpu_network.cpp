#include "runtime/mpi/starpu_network.hpp"

#include <starpu_mpi.h>

#include <climits>
#include <cstdio>

#include "runtime/tile_handle.hpp"

namespace tessera::runtime {
namespace {

/// Tiles travel from where they lie, with no packed copy.
int describe(starpu_data_handle_t handle, unsigned, MPI_Datatype* type) {
  const Tile& tile = tile_of(handle);
  const Slab& slab = *tile.slab;
  MPI_Type_create_hvector(static_cast<int>(slab.home.columns),
                          static_cast<int>(tile.rows * slab.element_size), slab.home.ld, MPI_BYTE,
                          type);
  return MPI_Type_commit(type);
}

struct Failure {
  bool is_bad_argument = false;
  std::array<char, 500> message{};
};

}  // namespace

void together(MPI_Comm communicator, const std::function<void()>& step) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  Failure failure;
  int first = INT_MAX;
  try {
    step();
  } catch (const std::exception& error) {
    first = rank;
    failure.is_bad_argument = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
    std::snprintf(failure.message.data(), failure.message.size(), "%s", error.what());
  } catch (...) {
    first = rank;
    failure.message = {"the progress callback has thrown"};
  }
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, communicator);
  if (first == INT_MAX) return;
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, communicator);
  const std::string message =
      failure.message.data() + (first == 0 ? "" : " (on rank " + std::to_string(first) + ")");
  if (failure.is_bad_argument) throw std::invalid_argument(message);
  throw std::runtime_error(message);
}

StarpuNetwork::StarpuNetwork(const mpi::Grid& grid)
    : Network(
          {grid.rows(), grid.columns(), grid.row() * grid.columns() + grid.column(), grid.share()}),
      communicator_(grid.communicator()) {
  // Waiting would hang if two ranks let different calls go first.
  static std::atomic_flag is_in_call;
  runtime::together(communicator_, [this] {
    if (is_in_call.test_and_set())
      throw std::invalid_argument("tessera::mpi: the process is already in a call");
    turn_.reset(&is_in_call);
  });
}

void StarpuNetwork::together(const std::function<void()>& step) {
  runtime::together(communicator_, step);
}

void StarpuNetwork::least(std::span<Index> values) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_MIN,
                communicator_);
}

void StarpuNetwork::while_open(const std::function<void()>& work) {
  starpu_mpi_init_comm(nullptr, nullptr, 0, communicator_);
  const auto close = [](StarpuNetwork* network) {
    starpu_mpi_interface_datatype_unregister(tile_interface);
    starpu_mpi_shutdown_comm(network->communicator_);
    // StarPU has changed it, and we look at no return code.
    MPI_Comm_set_errhandler(network->communicator_, MPI_ERRORS_ARE_FATAL);
  };
  const std::unique_ptr<StarpuNetwork, decltype(close)> open(this);
  starpu_mpi_interface_datatype_node_register(tile_interface, describe,
                                              [](MPI_Datatype* type) { MPI_Type_free(type); });
  work();
}

void StarpuNetwork::post(const Message& message) {
  // A synchronous send waits for its receive, so StarPU never holds a tile that has come early.
  const auto start = message.is_outgoing ? starpu_mpi_issend_detached : starpu_mpi_irecv_detached;
  start(message.tile.handle, message.peer, message.tag, communicator_, message.done,
        message.argument);
}

}  // namespace tessera::runtime
