// LU of a tall block in a single kernel, so that it waits for free multiprocessors only once.
//
// Each thread owns a few rows and keeps a strip of them in registers. For each column the blocks
// elect a pivot, whose row comes with the result, and every thread scales and updates its own rows.
// After a strip, each block solves for that strip's rows of U and updates its rows on the right.
#include <cuda/std/limits>

#include "codelets/cuda/election.cuh"
#include "codelets/cuda/own_kernels.hpp"
#include "runtime/knob.hpp"
#include "runtime/planner.hpp"

namespace tessera::gpu {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;
constexpr int blocks_per_multiprocessor = 2;
constexpr int most_rows_per_thread = 4;
/// One for each column, and one for each strip.
constexpr unsigned rounds_per_leaf = 2 * leaf_width - 1;
static_assert(runtime::widest_lu_tile / leaf_width * rounds_per_leaf < most_rounds);
static_assert(sizeof(Mailbox) <= Scratch::mailbox_bytes);

template <class T>
__device__ T magnitude(T x) {
  return abs(x);
}

template <class R>
__device__ R magnitude(thrust::complex<R> x) {
  return abs(x.real()) + abs(x.imag());
}

/// Orders as the magnitudes do. As in LAPACK, a NaN wins in first place and loses elsewhere.
__device__ std::uint64_t pivot_key(auto x, bool is_first) {
  const double size = magnitude(x);
  if (isnan(size)) return is_first ? ~std::uint64_t{0} : 0;
  return __double_as_longlong(size);
}

template <class T, int rows_per_thread>
class Leaf {
 public:
  static constexpr int strip = (sizeof(T) > 8 ? 16 : 32) / rows_per_thread;
  static constexpr int rows_per_block = threads * rows_per_thread;

  /// A strip of one row, which a warp moves as one word a lane.
  union alignas(16) Row {
    T values[strip];
    std::uint64_t words[warp_size];
  };

  struct Shared {
    Row warp_rows[warps];
    Row pivot_row;
    Candidate warp_candidates[warps];
    Candidate pivots[strip];
    /// The strip's pivot rows from the strip on, by columns; padded against bank conflicts.
    alignas(16) T top[leaf_width][strip + 16 / sizeof(T)];
  };

  __device__ Leaf(DeviceMatrix<T> a, int first, Scratch* scratch, Shared& shared)
      : a_(a),
        first_(first),
        scratch_(scratch),
        shared_(shared),
        round_(first / leaf_width * rounds_per_leaf) {
    for_each_row([&](int r) { position_[r] = row(r); });
  }

  __device__ void factor(Index* ipiv, Index* info) {
    for (int left = 0; left < a_.columns; left += strip) {
      const int end = min(left + strip, a_.columns);
      load_strip(left, left);
      for (int column = left; column < end; ++column) {
        elect_pivot(column, end);
        if (blockIdx.x == 0 && threadIdx.x == threads - 1) record_pivot(column, ipiv, info);
        eliminate_column(column);
      }
      if (end == a_.columns) break;
      share_pivot_rows(left);
      solve_pivot_rows(left);
      update_right_of(left);
    }
    record_moves();
  }

 private:
  __device__ static void for_each_row(auto action) {
#pragma unroll
    for (int r = 0; r < rows_per_thread; ++r) action(r);
  }
  __device__ static int row(int r) {
    return blockIdx.x * rows_per_block + r * threads + threadIdx.x;
  }
  __device__ static bool is_ours(unsigned row) { return row / rows_per_block == blockIdx.x; }
  __device__ bool is_below(int r, int column) const {
    return position_[r] >= column && position_[r] < a_.rows;
  }
  __device__ Mailbox& mailbox() const { return *reinterpret_cast<Mailbox*>(scratch_->mailbox); }

  __device__ void load_strip(int left, int first_position) {
    for_each_row([&](int r) {
#pragma unroll
      for (int j = 0; j < strip; ++j)
        values_[r][j] =
            is_below(r, first_position) && left + j < a_.columns ? a_(row(r), left + j) : T(0);
    });
  }

  /// Leaves the winner and its row in shared memory. values_[r][0] is the column.
  __device__ void elect_pivot(int column, int strip_end) {
    const int lane = threadIdx.x % warp_size;
    const int warp = threadIdx.x / warp_size;
    Candidate own;
    for_each_row([&](int r) {
      const Candidate bid{pivot_key(values_[r][0], position_[r] == column),
                          static_cast<unsigned>(position_[r]), static_cast<unsigned>(row(r))};
      if (is_below(r, column) && bid.beats(own)) own = bid;
    });
    if (lane == winning_lane(own)) {
      shared_.warp_candidates[warp] = own;
      for_each_row([&](int r) {
        if (own.row != row(r)) return;
#pragma unroll
        for (int j = 0; j < strip; ++j) shared_.warp_rows[warp].values[j] = values_[r][j];
      });
    }
    ++round_;
    __syncthreads();

    if (warp == 0) {
      const int best = winning_lane(lane < warps ? shared_.warp_candidates[lane] : Candidate{});
      Candidate winner = shared_.warp_candidates[best];
      std::uint64_t word = shared_.warp_rows[best].words[lane];
      if (gridDim.x > 1) {
        mailbox().enter(round_, lane, winner, word);
        winner = mailbox().winner(round_, lane);
        word = mailbox().row_word(round_, lane, winner.row / rows_per_block);
      }
      shared_.pivot_row.words[lane] = word;
      if (lane == 0) shared_.pivots[column % strip] = winner;
    }
    __syncthreads();

    const unsigned pivot = shared_.pivots[column % strip].row;
    if (warp == warps - 1 && is_ours(pivot) && column + lane < strip_end)
      a_(pivot, column + lane) = shared_.pivot_row.values[lane];
  }

  __device__ void record_pivot(int column, Index* ipiv, Index* info) const {
    ipiv[first_ + column] = first_ + shared_.pivots[column % strip].position + 1;
    if (shared_.pivot_row.values[0] == T(0) && *info == 0) *info = first_ + column + 1;
  }

  /// Also shifts the strip left, because registers cannot be indexed by the column.
  __device__ void eliminate_column(int column) {
    const Candidate winner = shared_.pivots[column % strip];
    const T* pivot_row = shared_.pivot_row.values;
    const T pivot = pivot_row[0];
    using Limits = cuda::std::numeric_limits<decltype(magnitude(pivot))>;
    const bool has_reciprocal = magnitude(pivot) >= Limits::min();
    const T reciprocal = T(1) / pivot;

    for_each_row([&](int r) {
      if (row(r) == winner.row)
        position_[r] = column;
      else if (position_[r] == column)
        position_[r] = winner.position;

      T multiplier = values_[r][0];
      if (has_reciprocal)
        multiplier *= reciprocal;
      else if (pivot != T(0))
        multiplier = divide_by_tiny(multiplier, pivot);
      if (is_below(r, column + 1)) a_(row(r), column) = multiplier;
#pragma unroll
      for (int j = 1; j < strip; ++j)
        values_[r][j - 1] = minus_product(values_[r][j], multiplier, pivot_row[j]);
    });
  }

  /// Complex division would overflow on the way.
  __device__ __noinline__ static T divide_by_tiny(T x, T pivot) {
    const T scale = 0x1p64F;
    return (x * scale) / (pivot * scale);
  }

  /// Gives every block the strip's pivot rows.
  __device__ void share_pivot_rows(int left) {
    T* exchange = reinterpret_cast<T*>(scratch_->pivot_rows);
    const int count = (a_.columns - left) * strip;
    const int i = threadIdx.x % strip;
    __syncthreads();
    if (const unsigned pivot = shared_.pivots[i].row; is_ours(pivot))
      copy_pivot_row(count, [&](int t) { return a_(pivot, left + t); },
                     [&](int t, T value) { exchange[t * strip + i] = value; });

    // An empty election, between fences, is a barrier.
    ++round_;
    __syncthreads();
    if (threadIdx.x < warp_size && gridDim.x > 1) {
      __threadfence();
      mailbox().enter(round_, threadIdx.x, {}, 0);
      mailbox().winner(round_, threadIdx.x);
      __threadfence();
    }
    __syncthreads();

    copy_pivot_row(count, [&](int t) { return exchange[t * strip + i]; },
                   [&](int t, T value) { shared_.top[t][i] = value; });
    __syncthreads();
  }

  /// This thread's share of one pivot row, with all its loads in flight together.
  __device__ static void copy_pivot_row(int count, auto load, auto store) {
    constexpr int turns = leaf_width * strip / threads;
    T held[turns];
#pragma unroll
    for (int turn = 0; turn < turns; ++turn)
      if (const int e = turn * threads + threadIdx.x; e < count) held[turn] = load(e / strip);
#pragma unroll
    for (int turn = 0; turn < turns; ++turn)
      if (const int e = turn * threads + threadIdx.x; e < count) store(e / strip, held[turn]);
  }

  /// Turns the pivot rows into rows of U, one column a thread.
  __device__ void solve_pivot_rows(int left) {
    if (const int t = strip + threadIdx.x; left + t < a_.columns) {
      T x[strip];
#pragma unroll
      for (int i = 0; i < strip; ++i) x[i] = shared_.top[t][i];
#pragma unroll
      for (int j = 0; j < strip; ++j) {
        shared_.top[t][j] = x[j];
#pragma unroll
        for (int i = j + 1; i < strip; ++i) x[i] = minus_product(x[i], shared_.top[j][i], x[j]);
      }
    }
    __syncthreads();
    const int i = threadIdx.x % strip;
    if (const unsigned pivot = shared_.pivots[i].row; is_ours(pivot))
      for (int t = strip + threadIdx.x / strip; left + t < a_.columns; t += threads / strip)
        a_(pivot, left + t) = shared_.top[t][i];
  }

  __device__ void update_right_of(int left) {
    constexpr int batch = (sizeof(T) > 8 ? 4 : 8) / rows_per_thread;
    const int end = left + strip;
    load_strip(left, end);
    for (int first = end; first < a_.columns; first += batch) {
      T old[batch][rows_per_thread];
      T change[batch][rows_per_thread] = {};
      const auto for_each_element = [&](auto action) {
#pragma unroll
        for (int c = 0; c < batch; ++c)
          for_each_row([&](int r) {
            if (is_below(r, end) && first + c < a_.columns) action(c, r, a_(row(r), first + c));
          });
      };
      // The sums do not depend on the loads, and so hide their latency.
      for_each_element([&](int c, int r, T& element) { old[c][r] = element; });
#pragma unroll
      for (int i = 0; i < strip; ++i)
#pragma unroll
        for (int c = 0; c < batch; ++c)
          for_each_row([&](int r) {
            change[c][r] =
                minus_product(change[c][r], values_[r][i], shared_.top[first - left + c][i]);
          });
      for_each_element([&](int c, int r, T& element) { element = old[c][r] + change[c][r]; });
    }
  }

  __device__ void record_moves() const {
    for_each_row([&](int r) {
      const Move move{row(r), position_[r]};
      const bool lands_on_top = move.to < a_.columns;
      if (lands_on_top) scratch_->moves[move.to] = move;
      if (move.from < a_.columns) scratch_->moves[a_.columns + move.from] = lands_on_top ? Move{} : move;
    });
  }

  DeviceMatrix<T> a_;
  int first_;
  Scratch* scratch_;
  Shared& shared_;
  unsigned round_;
  int position_[rows_per_thread];
  T values_[rows_per_thread][strip];
};

template <class T, int rows_per_thread>
__global__ void __launch_bounds__(threads, blocks_per_multiprocessor)
    factor_in_place(DeviceMatrix<T> a, int first, Scratch* scratch, Index* ipiv, Index* info) {
  using ThisLeaf = Leaf<T, rows_per_thread>;
  __shared__ alignas(16) std::byte shared[sizeof(typename ThisLeaf::Shared)];
  ThisLeaf(a, first, scratch, *reinterpret_cast<typename ThisLeaf::Shared*>(shared))
      .factor(ipiv, info);
}

/// The blocks wait for each other, so all must fit on the GPU together. Half of what could fit is
/// enough even where shared memory allows one block on a multiprocessor.
Index resident_blocks(const Stream& stream) {
  return std::min(stream.multiprocessors, most_blocks);
}

template <int rows_per_thread, Scalar T>
void launch(Stream& stream, MatrixView<T> leaf, Index first, Index* ipiv, Index* info) {
  const Index blocks = ceil_div(leaf.rows, threads * rows_per_thread);
  const Index most = knob("LEAF_BLOCKS", 64);
  if constexpr (rows_per_thread < most_rows_per_thread)
    if (blocks > std::min(most, resident_blocks(stream)))
      return launch<2 * rows_per_thread>(stream, leaf, first, ipiv, info);
  factor_in_place<OnDevice<T>, rows_per_thread><<<blocks, threads, 0, stream.get()>>>(
      on_device(leaf), first, Scratch::of(stream), ipiv, info);
  check(cudaGetLastError());
}

}  // namespace

Index tallest_leaf(const Stream& stream) {
  if (stream.compute_capability < 75) return 0;
  return resident_blocks(stream) * threads * most_rows_per_thread;
}

template <Scalar T>
void factor_leaf(Stream& stream, MatrixView<T> leaf, Index first, Index* ipiv, Index* info) {
  if (first == 0)
    check(cudaMemsetAsync(Scratch::of(stream)->mailbox, 0, sizeof(Mailbox), stream.get()));
  launch<1>(stream, leaf, first, ipiv, info);
}

TESSERA_INSTANTIATE(factor_leaf);

}  // namespace tessera::gpu
