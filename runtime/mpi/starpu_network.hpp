#pragma once

#include <atomic>
#include <memory>
#include <tessera/mpi.hpp>

#include "runtime/spread/network.hpp"

namespace tessera::runtime {

/// StarPU-MPI runs only during a call, so between calls MPI is the program's alone.
class StarpuNetwork final : public detail::Network {
 public:
  /// Throws on all ranks if any of them is in another call.
  explicit StarpuNetwork(const mpi::Grid& grid);

  void together(const std::function<void()>& step) override;
  void least(std::span<Index> values) override;
  void while_open(const std::function<void()>& work) override;
  void post(const Message& message) override;

 private:
  struct Release {
    void operator()(std::atomic_flag* flag) const { flag->clear(); }
  };

  MPI_Comm communicator_;
  std::unique_ptr<std::atomic_flag, Release> turn_;
};

/// Network::together, for any communicator.
void together(MPI_Comm communicator, const std::function<void()>& step);

}  // namespace tessera::runtime
