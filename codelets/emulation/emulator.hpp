#pragma once

#include <map>

#include "codelets/emulation/kernels.hpp"
#include "codelets/submit.hpp"

namespace tessera::codelets {

template <class Grid>
constexpr bool may_emulate = false;
template <emulation::Emulable T>
inline constexpr bool may_emulate<TileGrid<T>> = true;

/// Expands alpha op_a(a) op_b(b), a stretch at a time, into tasks on 8-bit integers. The tiles of a
/// stretch must not change between its products, because their residues are kept.
template <emulation::Emulable T>
class Emulator {
 public:
  Emulator(Op op_a, Op op_b, T alpha, InputGrid<T> a, InputGrid<T> b)
      : op_a_(op_a), op_b_(op_b), alpha_(alpha), a_(std::move(a)), b_(std::move(b)) {}

  /// c = terms [first, end) of the product's tile (i, j), plus beta c. It submits the native tasks
  /// too, and the guard settles which of them do the work.
  void multiply(Index i, Index j, Index first, Index end, T beta, Tiles<T> c,
                Priority priority = {}) {
    Pieces a;
    Pieces b;
    for (Index l = first; l < end; ++l) {
      a.push_back(a_.under(op_a_, i, l));
      b.push_back(b_.under(op_b_, l, j));
    }
    Workshop& shop = workshop_for(c);
    const Strip& left = strip_of(Side::left, op_a_, a, shop.left, priority);
    const Strip& right = strip_of(Side::right, op_b_, b, shop.right, priority);
    const Tiles<std::int32_t> products = shop.products.next();
    const Index m = c.rows();
    const Index n = c.columns();
    const auto task = [&](const char* name, Index k, Path path, bool has_flops) {
      TaskInfo info = describe(name, {1.0 * m, 1.0 * n, 1.0 * k}, priority);
      info.fmas = has_flops ? 1.0 * m * n * k : 0;
      info.path = path;
      info.only_if = [path, left = left.flaws, right = right.flaws] {
        return emulation::is_safe(*left | *right) == (path == Path::emulated);
      };
      return info;
    };

    submit(
        task(emulation::product_name, left.depth, Path::emulated, true),
        [m, n, k = left.padded_depth](auto& device, auto a, auto b, auto c, auto, auto) {
          multiply_residues(device, m, n, k, {a, planes}, {b, planes}, {c, planes});
        },
        read(left.residues), read(right.residues), products.overwritten(), read(left.lines),
        read(right.lines));
    submit(
        task("reconstruct", 1, Path::emulated, false),
        [alpha = alpha_, beta](auto& device, auto products, auto rows, auto columns, auto c) {
          reconstruct(device, alpha, {products, planes}, rows.data, columns.data, beta, c);
        },
        read(products), read(left.lines), read(right.lines), beta == T(0) ? c.overwritten() : c);
    for (std::size_t l = 0; l < a.size(); ++l)
      submit(
          task("gemm", shape(Side::left, op_a_, a[l]).second, Path::rejected, true),
          [op_a = op_a_, op_b = op_b_, alpha = alpha_, factor = l == 0 ? beta : T(1)](
              auto& device, auto a, auto b, auto c, auto, auto) {
            gemm(device, op_a, op_b, alpha, a, b, factor, c);
          },
          a[l], b[l], c, read(left.lines), read(right.lines));
  }

 private:
  static constexpr int parts = emulation::parts_of<T>;
  static constexpr int planes = emulation::planes(precision<T>);
  using Piece = emulation::Piece<parts>;
  using Pieces = std::vector<Tiles<const T>>;

  struct Strip {
    Tiles<emulation::Line> lines;
    Tiles<std::int8_t> residues;
    const runtime::Tile* source = nullptr;
    Index depth = 0;
    Index padded_depth = 0;
    /// The guard's word, for tasks that read `lines`.
    std::shared_ptr<Index> flaws{};
  };

  /// Hands out the slot that has been in use for longest.
  template <class Slot>
  struct Ring {
    Slot& next() { return slots[turn++ % slots.size()]; }

    std::vector<Slot> slots;
    std::size_t turn = 0;
  };

  /// One GPU's scratch.
  struct Workshop {
    Ring<Strip> left;
    Ring<Strip> right;
    Ring<Tiles<std::int32_t>> products;
  };

  template <class Element>
  static Tiles<const Element> read(Tiles<Element> tiles) {
    return tiles;
  }

  /// Its lines, and the terms of each.
  static std::pair<Index, Index> shape(Side side, Op op, Tiles<const T> piece) {
    const auto [rows, columns] = under(op, piece.rows(), piece.columns());
    return side == Side::left ? std::pair(rows, columns) : std::pair(columns, rows);
  }

  static TaskInfo describe(const char* name, runtime::Dimensions size, Priority priority) {
    return {name, precision<T>, Role::product, 0, priority, size};
  }

  template <class Element>
  static Tiles<Element> scratch_beside(Tiles<T> c, emulation::Scratch size) {
    return {c.graph(), c.graph().add_scratch(size, sizeof(Element), c.run().slab()).tiles};
  }

  Workshop& workshop_for(Tiles<T> c) {
    const auto [found, is_new] = workshops_.try_emplace(c.graph().owner_of(c.run().slab()));
    Workshop& shop = found->second;
    if (!is_new) return shop;
    const emulation::Layout& layout = c.graph().plan().emulation;
    for (const auto& [ring, strips] :
         {std::pair(&shop.left, layout.left), {&shop.right, layout.right}})
      for (Index i = 0; i < strips.count; ++i)
        ring->slots.push_back({scratch_beside<emulation::Line>(c, strips.lines),
                               scratch_beside<std::int8_t>(c, strips.residues)});
    for (Index i = 0; i < emulation::products_in_flight; ++i)
      shop.products.slots.push_back(scratch_beside<std::int32_t>(c, layout.products));
    return shop;
  }

  static const Strip& strip_of(Side side, Op op, const Pieces& pieces, Ring<Strip>& ring,
                               Priority priority) {
    const runtime::Tile* source = pieces.front().run().tiles.data();
    const auto kept = std::ranges::find(ring.slots, source, &Strip::source);
    if (kept != ring.slots.end()) return *kept;
    Strip& strip = ring.next();
    strip = {strip.lines, strip.residues, source, 0, 0, std::make_shared<Index>()};
    prepare(side, op, pieces, strip, priority);
    return strip;
  }

  /// Scales the lines by their norms, takes their residues, and judges what that has cost them.
  static void prepare(Side side, Op op, const Pieces& pieces, Strip& strip, Priority priority) {
    const Index count = shape(side, op, pieces.front()).first;
    const auto task = [&](const char* name, Index depth) {
      return describe(name, {1.0 * count, 1.0 * depth, 1}, priority);
    };
    for (const Tiles<const T>& piece : pieces) {
      const Index depth = shape(side, op, piece).second;
      const bool is_first = std::exchange(strip.depth, strip.depth + depth) == 0;
      submit(
          task("measure", depth),
          [=](auto& device, auto piece, auto lines) {
            measure(device, Piece(side, op, piece), is_first, lines.data);
          },
          piece, is_first ? strip.lines.overwritten() : strip.lines);
    }
    for (const Tiles<const T>& piece : pieces) {
      const Index depth = shape(side, op, piece).second;
      const Index first =
          std::exchange(strip.padded_depth, strip.padded_depth + emulation::padded(depth));
      submit(
          task("convert", depth),
          [=, least = emulation::least_large<parts>(strip.depth)](auto& device, auto piece,
                                                                  auto lines, auto residues) {
            convert(device, Piece(side, op, piece), least, lines.data,
                    {residues.row_range(first, emulation::padded(depth)), planes});
          },
          piece, strip.lines, first == 0 ? strip.residues.overwritten() : strip.residues);
    }
    TaskInfo judgement = task("guard", 1);
    judgement.finding = strip.flaws;
    submit(
        judgement,
        [count, reals = parts * strip.depth](auto& device, auto lines) {
          guard(device, {lines.data, lines.data + count}, reals);
        },
        strip.lines);
  }

  Op op_a_;
  Op op_b_;
  T alpha_;
  TileGrid<const T> a_;
  TileGrid<const T> b_;
  std::map<int, Workshop> workshops_;
};

}  // namespace tessera::codelets
