/// How the blocks of one kernel agree on a pivot, through global memory and without fences.
///
/// Every 64-bit word in the mailbox carries the number of its round, so a reader can tell from the
/// word alone that it is fresh. Rounds alternate between two sets of slots; no block can be two
/// rounds ahead of another, because it needs that block's candidate for the round between.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdint>

#include "codelets/cuda/device_matrix.cuh"

namespace tessera::gpu {

constexpr int row_bits = 20;
constexpr unsigned no_row = (1U << row_bits) - 1;
constexpr unsigned most_rounds = (1U << (32 - row_bits)) - 1;
constexpr int most_blocks = 512;

/// A row's bid to be the pivot. The largest key wins, and among equals the first position.
struct Candidate {
  std::uint64_t key = 0;
  unsigned position = no_row;  ///< Where the swaps so far would have put the row.
  unsigned row = no_row;       ///< Where it lies.

  __device__ bool beats(const Candidate& other) const {
    return key > other.key || (key == other.key && position < other.position);
  }
};

/// The lane whose candidate wins.
__device__ inline int winning_lane(const Candidate& own) {
  namespace cg = cooperative_groups;
  const auto warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  const auto high = static_cast<unsigned>(own.key >> 32);
  const auto low = static_cast<unsigned>(own.key);
  bool leads = high == cg::reduce(warp, high, cg::greater<unsigned>());
  unsigned leaders = __ballot_sync(whole_warp, leads);
  if (__popc(leaders) > 1) {
    leads &= low == cg::reduce(warp, leads ? low : 0, cg::greater<unsigned>());
    leads &= own.position == cg::reduce(warp, leads ? own.position : ~0U, cg::less<unsigned>());
    leaders = __ballot_sync(whole_warp, leads);
  }
  return __ffs(static_cast<int>(leaders)) - 1;
}

/// 64 bits of data and two row numbers, each half stamped with the round.
struct alignas(16) Letter {
  unsigned stamp0, low, stamp1, high;

  __device__ static Letter of(unsigned round, std::uint64_t data, unsigned a = 0, unsigned b = 0) {
    return {round << row_bits | a, static_cast<unsigned>(data), round << row_bits | b,
            static_cast<unsigned>(data >> 32)};
  }
  __device__ bool is_from(unsigned round) const {
    return stamp0 >> row_bits == round && stamp1 >> row_bits == round;
  }
  __device__ std::uint64_t data() const { return std::uint64_t{high} << 32 | low; }
  __device__ Candidate candidate() const { return {data(), stamp0 & no_row, stamp1 & no_row}; }
};

__device__ inline void post(Letter* slot, Letter letter) {
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(slot),
               "l"(std::uint64_t{letter.low} << 32 | letter.stamp0),
               "l"(std::uint64_t{letter.high} << 32 | letter.stamp1)
               : "memory");
}

__device__ inline Letter peek(const Letter* slot) {
  std::uint64_t first;
  std::uint64_t second;
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(first), "=l"(second)
               : "l"(slot)
               : "memory");
  return {static_cast<unsigned>(first), static_cast<unsigned>(first >> 32),
          static_cast<unsigned>(second), static_cast<unsigned>(second >> 32)};
}

/// Zeroed before round 1. One warp of each block calls its functions.
struct Mailbox {
  Letter candidates[2][most_blocks];
  Letter rows[2][most_blocks][warp_size];

  /// Enters this block's candidate, and one word of its row from each lane.
  __device__ void enter(unsigned round, int lane, const Candidate& own, std::uint64_t word) {
    if (lane == 0)
      post(&candidates[round % 2][blockIdx.x], Letter::of(round, own.key, own.position, own.row));
    post(&rows[round % 2][blockIdx.x][lane], Letter::of(round, word));
  }

  /// Waits for every block's candidate, and returns the best.
  __device__ Candidate winner(unsigned round, int lane) const {
    constexpr int batch = 4;
    Candidate best;
    for (unsigned first = lane; first < gridDim.x; first += batch * warp_size) {
      Letter letters[batch];
      for (bool fresh = false; !fresh;) {
        fresh = true;
#pragma unroll
        for (int i = 0; i < batch; ++i) {
          const unsigned block = first + i * warp_size;
          letters[i] = block < gridDim.x ? peek(&candidates[round % 2][block])
                                         : Letter::of(round, 0, no_row, no_row);
        }
#pragma unroll
        for (const Letter& letter : letters) fresh &= letter.is_from(round);
      }
#pragma unroll
      for (const Letter& letter : letters)
        if (letter.candidate().beats(best)) best = letter.candidate();
    }
    __syncwarp();
    const int source = winning_lane(best);
    return {0, __shfl_sync(whole_warp, best.position, source),
            __shfl_sync(whole_warp, best.row, source)};
  }

  /// The lane's word of the row that a block entered.
  __device__ std::uint64_t row_word(unsigned round, int lane, unsigned block) const {
    Letter letter;
    do letter = peek(&rows[round % 2][block][lane]);
    while (!letter.is_from(round));
    return letter.data();
  }
};

}  // namespace tessera::gpu
