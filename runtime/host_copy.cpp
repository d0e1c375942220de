#include "runtime/host_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tessera::runtime {
namespace {

constexpr Index line = 64;
constexpr Index read_ahead = 4096;

void store_line(std::byte* to, const std::byte* from) { std::memcpy(to, from, line); }

#ifdef __SSE2__
void stream_line(std::byte* to, const std::byte* from) {
  for (Index i = 0; i < line; i += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
}
void finish_streaming() { _mm_sfence(); }
#else
constexpr auto stream_line = store_line;
void finish_streaming() {}
#endif

template <auto copy_line>
void copy_columns(Bytes from, Bytes to) {
  // Far enough on for a short column too.
  const Index columns_ahead = read_ahead / from.rows;
  const Index rows_ahead = read_ahead % from.rows;
  for (Index j = 0; j < from.columns; ++j) {
    const std::byte* source = &from(0, j);
    std::byte* target = &to(0, j);
    Index i = std::min<Index>(from.rows, -reinterpret_cast<std::uintptr_t>(target) % line);
    std::memcpy(target, source, i);
    for (; i + line <= from.rows; i += line) {
      const Index wrap = i + rows_ahead < from.rows ? 0 : from.ld - from.rows;
      __builtin_prefetch(source + i + rows_ahead + wrap + columns_ahead * from.ld, 0, 2);
      copy_line(target + i, source + i);
    }
    std::memcpy(target + i, source + i, from.rows - i);
  }
}

}  // namespace

void copy_block(Bytes from, Bytes to, Stores stores) {
  if (stores == Stores::cached) return copy_columns<store_line>(from, to);
  copy_columns<stream_line>(from, to);
  finish_streaming();
}

}  // namespace tessera::runtime
