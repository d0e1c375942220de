#include "runtime/host_copy.hpp"

#include <immintrin.h>

#include <cstring>

namespace tessera::runtime {

template <bool nt, int ahead>
__attribute__((target("avx2,prfchw"))) void stream(Bytes from, Bytes to) {
  for (Index j = 0; j < from.columns; ++j) {
    const std::byte* s = &from(0, j);
    std::byte* d = &to(0, j);
    Index n = from.rows;
    const Index head = std::min<Index>(n, -reinterpret_cast<std::uintptr_t>(d) & 63);
    std::memcpy(d, s, head);
    s += head, d += head, n -= head;
    for (; n >= 64; n -= 64, s += 64, d += 64) {
      if (ahead == 1) _mm_prefetch(s + from.ld, _MM_HINT_T1);
      if (ahead == 16384) _mm_prefetch(s + 2 * from.ld, _MM_HINT_T1);
      else if (ahead > 1) _mm_prefetch(n > ahead ? s + ahead : s + ahead + from.ld - from.rows, _MM_HINT_T1);
      if (ahead == 2048) __builtin_prefetch(d + 2048, 1, 3);
      const auto a = _mm256_loadu_si256((const __m256i*)s), b = _mm256_loadu_si256((const __m256i*)s + 1);
      if (nt) _mm256_stream_si256((__m256i*)d, a), _mm256_stream_si256((__m256i*)d + 1, b);
      else _mm256_store_si256((__m256i*)d, a), _mm256_store_si256((__m256i*)d + 1, b);
    }
    std::memcpy(d, s, n);
  }
  _mm_sfence();
}

void copy_block(Bytes from, Bytes to, int mode) {
  if (mode == 1) return stream<true, 0>(from, to);
  if (mode == 2) return stream<true, 1>(from, to);
  if (mode == 3) return stream<true, 4096>(from, to);
  if (mode == 5) return stream<false, 2048>(from, to);
  if (mode == 6) return stream<true, 16384>(from, to);
  if (mode == 4) return stream<false, 4096>(from, to);
  for (Index j = 0; j < from.columns; ++j) std::memcpy(&to(0, j), &from(0, j), from.rows);
}

}  // namespace tessera::runtime
