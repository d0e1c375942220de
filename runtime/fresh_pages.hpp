/// An output that its program has just allocated has no pages yet, and mapping one takes several
/// times as long as filling it. Results come home last, so that would lengthen a call's tail.
#pragma once

#include <deque>

#include "runtime/bytes.hpp"
#include "runtime/spin.hpp"

namespace tessera::runtime {

/// MADV_POPULATE_WRITE. Linux before 5.14 lacks the name and refuses it, which does no harm.
constexpr int populate_for_writing = 23;

/// Host memory to map before it is written, by whichever threads come to help. No byte changes.
class FreshPages {
 public:
  /// One call's memory, which no helper touches once this has ended.
  class Order {
   public:
    explicit Order(FreshPages& pages) : pages_(pages) {}
    Order(const Order&) = delete;
    Order& operator=(const Order&) = delete;
    ~Order();

    void add(Bytes block);

   private:
    friend FreshPages;
    FreshPages& pages_;
    std::atomic<Index> unfinished_ = 0;  ///< Blocks that wait, and pieces in helpers' hands.
  };

  /// Maps one piece. Returns whether there was any.
  bool help();

 private:
  struct Block {
    Order* order;
    Bytes bytes;
  };

  SpinLock lock_;
  std::deque<Block> blocks_;
  std::atomic<bool> empty_ = true;
};

}  // namespace tessera::runtime
