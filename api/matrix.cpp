#include <tessera/matrix.hpp>

#include "runtime/resident.hpp"
#include "runtime/session.hpp"

namespace tessera::detail {
namespace {

using runtime::Resident;
using runtime::Session;

void destroy(Resident* resident) try {
  const std::optional<Session> session = Session::of_running_engine();
  resident->withdraw(session ? &session->engine() : nullptr, false);
  // Tiles that no engine could take back still point into it.
  if (resident->tile() == 0) delete resident;
} catch (const std::runtime_error&) {
  // The same, with a call unfinished.
}

}  // namespace

std::shared_ptr<Resident> make_resident(Index rows, Index columns, Index element_size) {
  if (rows < 0 || columns < 0 || 1.0 * rows * columns * element_size > 0x1p62)
    throw std::invalid_argument("Matrix: cannot be " + std::to_string(rows) + " x " +
                                std::to_string(columns));
  return {new Resident(rows, columns, element_size), destroy};
}

Report visit(Resident* resident, Access access, const std::function<void(void*)>& visitor) {
  if (resident == nullptr) throw std::invalid_argument("Matrix: has been moved from");
  Report report;
  {
    const std::optional<Session> session = Session::of_running_engine();
    runtime::Engine* engine = session ? &session->engine() : nullptr;
    const std::scoped_lock lock(resident->mutex);
    report = access == Access::read ? resident->copy_home(engine)
                                    : resident->withdraw(engine, access == Access::update);
    if (access == Access::write) {
      resident->last_write = {};
      resident->last_write_failed = nullptr;
    }
    if (access != Access::read) resident->pivots_of_rows = 0;
    resident->throw_if_spoilt();
  }
  try {
    visitor(resident->home().data);
  } catch (...) {
    if (access != Access::write) throw;
    // What it has not set may be older than the last call.
    const std::scoped_lock lock(resident->mutex);
    resident->spoil(std::current_exception());
    throw;
  }
  return report;
}

}  // namespace tessera::detail
