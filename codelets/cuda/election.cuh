/// The search for a pivot, within a warp, a block and a grid. Every column of a panel waits for
/// this, so the usual case, where the keys' upper halves decide, is kept to a few instructions.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "codelets/cuda/mailbox.cuh"

namespace tessera::gpu {

/// A row's bid to be the pivot. The largest key wins, and among equals the first position.
struct alignas(16) Candidate {
  unsigned key_high = 0;
  unsigned key_low = 0;
  unsigned position = no_row;  ///< Where the swaps so far would have put the row.
  unsigned row = no_row;       ///< Where it lies.

  __device__ std::uint64_t key() const { return std::uint64_t{key_high} << 32 | key_low; }

  __device__ void keep_better(const Candidate& other) {
    if ((other.key() > key()) | ((other.key() == key()) & (other.position < position)))
      *this = other;
  }

  __device__ Letter letter(unsigned round) const {
    return {key_low, Letter::stamp(round, position), key_high, Letter::stamp(round, row)};
  }
  __device__ static Candidate in(const Letter& letter) {
    return {letter.high, letter.low, letter.first_stamp & no_row, letter.second_stamp & no_row};
  }
};

struct WholeWarp {
  __device__ static unsigned largest(unsigned value) {
    namespace cg = cooperative_groups;
    return cg::reduce(cg::tiled_partition<warp_size>(cg::this_thread_block()), value,
                      cg::greater<unsigned>());
  }
  __device__ static int count(bool vote) { return __popc(__ballot_sync(whole_warp, vote)); }
};

/// Lives in shared memory. A count() must come between two calls of largest().
template <int warps>
struct WholeBlock {
  alignas(16) unsigned by_warp[warps];

  __device__ unsigned largest(unsigned value) {
    value = WholeWarp::largest(value);
    if (threadIdx.x % warp_size == 0) by_warp[threadIdx.x / warp_size] = value;
    __syncthreads();
#pragma unroll
    for (const unsigned other : by_warp) value = max(value, other);
    return value;
  }
  __device__ static int count(bool vote) { return __syncthreads_count(vote); }
};

/// Whether this thread's candidate is the best in the group. True for exactly one thread.
__device__ bool wins(auto&& group, const Candidate& own) {
  bool leads = own.key_high == group.largest(own.key_high);
  if (group.count(leads) == 1) return leads;
  leads &= own.key_low == group.largest(leads ? own.key_low : 0);
  group.count(leads);
  // The thread's index parts those that have no row left.
  const unsigned earliness = leads ? ~(own.position << 10 | threadIdx.x) : 0;
  leads = earliness == group.largest(earliness);
  group.count(leads);
  return leads;
}

/// For one warp: waits for every block's candidate, and returns this lane's best.
template <int per_lane>
__device__ Candidate collect(const Letter* slots, unsigned round) {
  Letter letters[per_lane];
  for (bool fresh = false; !fresh;) {
    fresh = true;
#pragma unroll
    for (int i = 0; i < per_lane; ++i)
      if (const unsigned block = i * warp_size + threadIdx.x; block < gridDim.x)
        letters[i] = Letter::peek(slots + block);
      else
        letters[i] = Candidate{}.letter(round);
#pragma unroll
    for (const Letter& letter : letters) fresh &= letter.is_from(round);
    fresh = __all_sync(whole_warp, fresh);
  }
  Candidate best = Candidate::in(letters[0]);
#pragma unroll
  for (int i = 1; i < per_lane; ++i) best.keep_better(Candidate::in(letters[i]));
  return best;
}

}  // namespace tessera::gpu
