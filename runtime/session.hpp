#pragma once

#include <memory>
#include <optional>
#include <tessera/options.hpp>

namespace tessera::runtime {

class Engine;

/// A call's hold on the process's engine. The first call starts it; a call that asks for other
/// devices, another scheduler or another cache waits for those in progress and restarts it.
/// It may end on another thread. A thread must not ask for one while it has one.
class Session {
 public:
  explicit Session(const Options& options);

  /// On whichever engine is running, if any is.
  static std::optional<Session> of_running_engine();

  [[nodiscard]] Engine& engine() const { return *engine_; }

  /// False in the child of a fork, which inherits the engine's state but none of its threads; once
  /// the process is exiting; inside a Callback, which would wait for its own call; and if the
  /// engine would have to start while this thread holds the loader's lock, which its threads need.
  static bool can_open();
  static bool is_forked();
  /// Whether a session with these options would find the engine running.
  static bool is_ready_for(const Options& options);
  /// Waits for the calls in progress. The next one starts another engine.
  static void stop_engine();
  /// Gives the calls in progress some time to end. Later ones can only bring tiles home.
  static void begin_exit();

  /// Marks a thread that is running the user's code on a call's behalf.
  class Callback {
   public:
    Callback();
    Callback(const Callback&) = delete;
    Callback& operator=(const Callback&) = delete;
    ~Callback();

    static bool is_running();
  };

 private:
  struct Leave {
    void operator()(Engine* engine) const;
  };

  Session() = default;

  std::unique_ptr<Engine, Leave> engine_;
};

/// Keeps the program's signals off a thread of ours.
void block_signals();

}  // namespace tessera::runtime
