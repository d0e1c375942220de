#include "runtime/tile_handle.hpp"

#include <utility>

#include "runtime/engine.hpp"

namespace tessera::runtime {
namespace {

Index size_of(const Tile& tile) {
  return tile.rows * tile.slab->element_size * tile.slab->home.columns;
}

struct TileCopy : Copy {
  Keeper* keeper;
};

void* start_copy(void* source, unsigned source_node, void*, unsigned target_node) {
  const Engine& engine = Engine::running();
  Tile& tile = tile_in(source);
  const int from = engine.gpu_of(source_node);
  const int to = engine.gpu_of(target_node);
  const Run run{{&tile, 1}, Access::read};
  auto* copy = new TileCopy{
      {from, to, locate(run, from), locate(run, to), tile.slab->copied_directly, now()},
      tile.slab->keeper};
  engine.gpus()[to == Seat::host ? from : to]->start(*copy);
  return copy;
}

int copy_done(void* ticket) {
  if (!static_cast<TileCopy*>(ticket)->done) return 0;
  const std::unique_ptr<TileCopy> copy(static_cast<TileCopy*>(ticket));
  if (const char* error = copy->error) starpu_embedder.cuda_failed(error);
  copy->keeper->copied(*copy);
  return 1;
}

starpu_data_interface_ops make_interface() {
  static starpu_data_copy_methods copy_methods{};
  copy_methods.start_copy = start_copy;
  copy_methods.copy_done = copy_done;

  starpu_data_interface_ops ops{};
  ops.register_data_handle = [](starpu_data_handle_t handle, int, void* interface) {
    for (unsigned node = 0; node < STARPU_MAXNODES; ++node)
      *static_cast<Tile**>(starpu_data_get_interface_on_node(handle, node)) = &tile_in(interface);
  };
  // Residency has made room before any task can ask for the tile.
  ops.allocate_data_on_node = [](void* interface, unsigned) -> starpu_ssize_t {
    return size_of(tile_in(interface));
  };
  ops.free_data_on_node = [](void*, unsigned) {};
  ops.dontcache = 1;
  ops.copy_methods = &copy_methods;
  ops.get_size = [](starpu_data_handle_t handle) -> std::size_t {
    return size_of(tile_of(handle));
  };
  ops.footprint = [](starpu_data_handle_t handle) {
    return static_cast<std::uint32_t>(size_of(tile_of(handle)));
  };
  // For MPI, which reads and writes only host memory.
  ops.to_pointer = [](void* interface, unsigned) -> void* {
    return locate({{&tile_in(interface), 1}, Access::read}, Seat::host).data;
  };
  ops.interfaceid = tile_interface;
  ops.interface_size = sizeof(void*);
  return ops;
}

starpu_data_interface_ops& interface() {
  static starpu_data_interface_ops ops = make_interface();
  return ops;
}

}  // namespace

void register_tile_interface() { starpu_data_register_ops(&interface()); }

starpu_data_handle_t handle_of(Tile& tile) {
  if (tile.handle == nullptr) {
    Tile* address = &tile;
    starpu_data_register(&tile.handle, STARPU_MAIN_RAM, &address, &interface());
  }
  return tile.handle;
}

void unregister(Tile& tile, bool bring_home) {
  if (tile.handle == nullptr) return;
  (bring_home ? starpu_data_unregister
              : starpu_data_unregister_no_coherency)(std::exchange(tile.handle, nullptr));
}

Bytes locate(const Run& run, int gpu) {
  const Slab& slab = run.slab();
  Bytes whole = slab.home;
  if (gpu != Seat::host) {
    whole.data = slab.on_gpu[gpu];
    whole.ld = Slab::gpu_pitch(whole.rows);
  }
  return whole.row_range(run.tiles.front().first_row * slab.element_size,
                         run.rows() * slab.element_size);
}

}  // namespace tessera::runtime
