/// Which devices a call should use, from the time that it would take on each set of them.
#pragma once

#include <tessera/options.hpp>
#include <tessera/problem.hpp>

namespace tessera::runtime {

class Engine;

/// The cores that the GPUs' own threads leave.
Index cores_beside_gpus(const Engine& engine);

/// Beside much faster GPUs, the cores earn more by copying for them than by computing.
bool cores_rival_gpus(Precision precision, const Engine& engine);

/// Multiply-adds a second.
double rough_fmas(Precision precision);
/// The time on one core, judged before any model is at hand.
double rough_seconds(const Problem& problem);
constexpr double too_short_to_share = 15e-6;

/// What a fixed placement comes to here. Throws if it needs a GPU that is not there.
Placement available(Placement asked, const Engine& engine);

struct Choice {
  double seconds;       ///< By the models.
  Placement placement;  ///< Never automatic.
};

/// What an automatic choice may come to. Each includes those before it.
enum class Latitude {
  tasks,
  direct,
  /// Now and then, for a short call that keeps coming, a placement on the cores that the models
  /// rate lower. A formula cannot see the caches, and a time may date from a busy spell.
  trial
};

Choice choose_placement(const Problem& problem, Placement asked, Latitude latitude,
                        const Engine& engine);

/// The fewest GPUs that would not be clearly slower than all of them.
Index useful_gpus(const Problem& problem, const Engine& engine);

/// For the placements that choose_placement considers; the others teach it nothing.
void learn_from_call(const Problem& problem, Placement placement, double seconds,
                     const Engine& engine);

}  // namespace tessera::runtime
