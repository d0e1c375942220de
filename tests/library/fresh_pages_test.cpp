#include "runtime/fresh_pages.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace tessera::runtime {
namespace {

class Untouched : public testing::Test {
 protected:
  static constexpr Index columns = 500;
  static constexpr Index pages_a_column = 4;

  Untouched() { madvise(memory.data, size, MADV_NOHUGEPAGE); }
  ~Untouched() override { munmap(memory.data, size); }

  void SetUp() override {
    if (madvise(memory.data, 0, populate_for_writing) != 0) GTEST_SKIP() << "needs Linux 5.14";
  }

  [[nodiscard]] Index mapped_pages() const {
    std::vector<unsigned char> states(pages_a_column * columns);
    EXPECT_EQ(mincore(memory.data, size, states.data()), 0);
    return std::count(states.begin(), states.end(), 1);
  }
  void help_to_the_end() {
    while (pages.help()) continue;
  }

  const Index page = getpagesize();
  const Index size = page * pages_a_column * columns;
  const Bytes memory{static_cast<std::byte*>(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
                     size / columns, columns};
  FreshPages pages;
};

TEST_F(Untouched, MemoryIsMappedOnlyUnderABlocksColumns) {
  FreshPages::Order order(pages);
  order.add(memory.block(page + 8, 10, page, 400));
  help_to_the_end();
  EXPECT_EQ(mapped_pages(), 2 * 400);
}

TEST_F(Untouched, MemoryKeepsWhatIsAlreadyWritten) {
  memory(5, 0) = std::byte{7};
  FreshPages::Order order(pages);
  order.add(memory.row_range(1, memory.rows - 2));
  help_to_the_end();
  EXPECT_EQ(mapped_pages(), pages_a_column * columns);
  EXPECT_EQ(memory(5, 0), std::byte{7});
}

TEST_F(Untouched, MemoryIsLeftAloneOnceItsOrderHasEnded) {
  FreshPages::Order other(pages);
  FreshPages::Order(pages).add(memory);
  other.add(memory.column_range(0, 1));
  help_to_the_end();
  EXPECT_EQ(mapped_pages(), pages_a_column);
}

TEST_F(Untouched, MemoryHasNoHelperAtWorkAfterAnOrderEnds) {
  std::atomic<bool> is_over = false;
  const std::jthread helper([&] {
    while (!is_over) pages.help();
  });
  for (int round = 0; round < 20; ++round) {
    {
      FreshPages::Order order(pages);
      order.add(memory);
      spin_until([&] { return mapped_pages() > 0; });
    }
    madvise(memory.data, size, MADV_DONTNEED);
    EXPECT_EQ(mapped_pages(), 0);
  }
  is_over = true;
}

}  // namespace
}  // namespace tessera::runtime
