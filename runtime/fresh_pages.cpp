#include "runtime/fresh_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "runtime/arithmetic.hpp"

namespace tessera::runtime {
namespace {

/// Long enough that helpers seldom clear the same huge page.
constexpr Index piece_size = MiB;

std::byte* page_of(std::byte* address) {
  return address - reinterpret_cast<std::uintptr_t>(address) % getpagesize();
}

bool looks_mapped(Bytes block) {
  unsigned char state = 0;
  return mincore(page_of(&block(block.rows / 2, block.columns / 2)), 1, &state) == 0 &&
         (state & 1) != 0;
}

/// Pages that lie wholly between the columns stay as they are.
void map_pages(Bytes block) {
  const Index together = block.ld - block.rows < getpagesize() ? block.columns : 1;
  for (Index j = 0; j < block.columns; j += together) {
    std::byte* first = page_of(&block(0, j));
    madvise(first, &block(0, j + together - 1) + block.rows - first, populate_for_writing);
  }
}

}  // namespace

FreshPages::Order::~Order() {
  if (unfinished_ == 0) return;
  {
    const std::scoped_lock lock(pages_.lock_);
    unfinished_ -= std::erase_if(pages_.blocks_, [this](Block b) { return b.order == this; });
    pages_.empty_ = pages_.blocks_.empty();
  }
  spin_until([this] { return unfinished_ == 0; });
}

void FreshPages::Order::add(Bytes block) {
  const std::scoped_lock lock(pages_.lock_);
  pages_.blocks_.push_back({this, block});
  ++unfinished_;
  pages_.empty_ = false;
}

bool FreshPages::help() {
  if (empty_) return false;
  std::unique_lock lock(lock_);
  if (blocks_.empty()) return false;
  const auto [order, whole] = blocks_.front();
  const Index columns = std::min(ceil_div(piece_size, whole.rows), whole.columns);
  if (columns < whole.columns) {
    blocks_.front().bytes = whole.column_range(columns, whole.columns - columns);
    ++order->unfinished_;
  } else {
    blocks_.pop_front();
    empty_ = blocks_.empty();
  }
  lock.unlock();

  if (const Bytes piece = whole.column_range(0, columns); !looks_mapped(piece)) map_pages(piece);
  --order->unfinished_;
  return true;
}

}  // namespace tessera::runtime
