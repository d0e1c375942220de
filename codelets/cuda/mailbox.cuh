/// How the blocks of one kernel pass values to each other: through global memory, without fences.
///
/// Every 64-bit word carries the number of its round, so a reader can tell from the word alone that
/// it is fresh. A slot is reused two rounds later at the earliest. No block can be that far ahead
/// of another, because it needs the other's candidate for the round between.
#pragma once

#include <cstdint>

#include "codelets/cuda/device_matrix.cuh"

namespace tessera::gpu {

constexpr int row_bits = 20;
constexpr unsigned no_row = (1U << row_bits) - 1;
constexpr unsigned most_rounds = (1U << (32 - row_bits)) - 1;

/// Two words, each of 32 bits of data and a stamp: the round, and room for a row number.
struct alignas(16) Letter {
  unsigned low, first_stamp, high, second_stamp;

  __device__ static unsigned stamp(unsigned round, unsigned row = 0) {
    return round << row_bits | row;
  }
  /// Rounds only increase, so the older stamp decides.
  __device__ bool is_from(unsigned round) const {
    return min(first_stamp, second_stamp) >= stamp(round);
  }

  __device__ void post(Letter* slot) const {
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(slot),
                 "l"(std::uint64_t{first_stamp} << 32 | low),
                 "l"(std::uint64_t{second_stamp} << 32 | high));
  }

  __device__ static Letter peek(const Letter* slot) {
    std::uint64_t first;
    std::uint64_t second;
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(first), "=l"(second)
                 : "l"(slot));
    return {static_cast<unsigned>(first), static_cast<unsigned>(first >> 32),
            static_cast<unsigned>(second), static_cast<unsigned>(second >> 32)};
  }
};

/// The letters that carry one value.
template <class T>
struct Parcel {
  static constexpr int count = (sizeof(T) + 7) / 8;
  Letter letters[count];

  __device__ void post(unsigned round, T value) {
    unsigned data[2 * count] = {};
    memcpy(data, &value, sizeof(T));
#pragma unroll
    for (int i = 0; i < count; ++i)
      Letter{data[2 * i], Letter::stamp(round), data[2 * i + 1], Letter::stamp(round)}.post(
          &letters[i]);
  }

  /// Returns whether `value` is that round's.
  __device__ bool peek(unsigned round, T& value) const {
    unsigned data[2 * count];
    bool fresh = true;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const Letter letter = Letter::peek(&letters[i]);
      data[2 * i] = letter.low;
      data[2 * i + 1] = letter.high;
      fresh &= letter.is_from(round);
    }
    memcpy(&value, data, sizeof(T));
    return fresh;
  }
};

}  // namespace tessera::gpu
