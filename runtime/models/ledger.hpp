#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "runtime/models/history.hpp"
#include "runtime/precision.hpp"
#include "runtime/spin.hpp"

namespace tessera::runtime {

/// The histories of one kind of hardware, by the operation's name, such as "dgemm". On disk it is
/// a folder with a file for each. Any thread may use it.
class Ledger {
 public:
  using Histories = std::map<std::string, History>;

  /// Reads the hardware's histories from each root in turn, so that a later one prevails.
  Ledger(const std::string& hardware, bool of_gpu, std::span<const std::filesystem::path> roots);

  /// The formula must not use the ledger.
  [[nodiscard]] double estimate(const std::string& name, Dimensions size,
                                const History::Formula& formula, bool is_opaque = false) const;
  void record(const std::string& name, Dimensions size, double seconds,
              const History::Formula& formula);
  /// Whether to run `rival` in place of an operation that this process keeps running.
  bool grant_trial(const std::string& usual, const std::string& rival, Dimensions size);
  void clear();

  /// Calls read(histories) while none can change.
  auto inspect(auto read) const {
    const std::scoped_lock lock(lock_);
    return read(histories_);
  }

  /// Each file appears whole or not at all. Throws std::filesystem::filesystem_error.
  void save_all(const std::filesystem::path& root) const;
  /// Likewise, but sizes that this process has not timed stay as they are there.
  void save_changes(const std::filesystem::path& root) const;
  /// Leaves the second root with just the files of the first, in the same way.
  void copy_files(const std::filesystem::path& from, const std::filesystem::path& to) const;

  /// The hardware's name, made fit for a folder.
  [[nodiscard]] const std::string& signature() const { return signature_; }
  [[nodiscard]] std::filesystem::path folder_in(const std::filesystem::path& root) const;

 private:
  void write(const std::filesystem::path& root, const std::string& name, const History&) const;

  std::string signature_;
  bool of_gpu_;
  mutable SpinLock lock_;
  Histories histories_;
};

}  // namespace tessera::runtime
