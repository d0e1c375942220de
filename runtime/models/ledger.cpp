#include "runtime/models/ledger.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "runtime/arithmetic.hpp"
#include "runtime/models/model_file.hpp"
#include "runtime/replacement.hpp"

namespace tessera::runtime {
namespace {

namespace fs = std::filesystem;

/// Changes when a file's numbers would mean something else.
constexpr const char* format_version = "v1";
constexpr std::uintmax_t largest_file = MiB;

std::string signature_of(const std::string& hardware) {
  std::string signature;
  for (const char letter : hardware)
    if (std::isalnum(letter, std::locale::classic()))
      signature += std::tolower(letter, std::locale::classic());
    else if (!signature.empty() && signature.back() != '-')
      signature += '-';
  return signature.substr(0, signature.find_last_not_of('-') + 1);
}

/// Empty if the file is missing or damaged.
History history_in(const fs::path& file) {
  if (std::error_code unreadable; fs::file_size(file, unreadable) > largest_file) return {};
  std::ifstream in(file);
  return read_history(in);
}

}  // namespace

Ledger::Ledger(const std::string& hardware, bool of_gpu, std::span<const fs::path> roots)
    : signature_(signature_of(hardware)), of_gpu_(of_gpu) {
  for (std::error_code unreadable; const fs::path& root : roots)
    for (const auto& file : fs::directory_iterator(folder_in(root), unreadable)) {
      // One with an extension is a draft.
      if (file.path().has_extension()) continue;
      if (History history = history_in(file); !history.entries.empty())
        histories_[file.path().filename()] = std::move(history);
    }
}

double Ledger::estimate(const std::string& name, Dimensions size, const History::Formula& formula,
                        bool is_opaque) const {
  const std::scoped_lock lock(lock_);
  const auto found = histories_.find(name);
  return found == histories_.end() ? formula(size)
                                   : found->second.estimate(size, formula, is_opaque);
}

void Ledger::record(const std::string& name, Dimensions size, double seconds,
                    const History::Formula& formula) {
  const std::scoped_lock lock(lock_);
  histories_[name].record(size, seconds, formula);
}

bool Ledger::grant_trial(const std::string& usual, const std::string& rival, Dimensions size) {
  const std::scoped_lock lock(lock_);
  const auto found = histories_.find(usual);
  return found != histories_.end() && histories_[rival].grant_trial(size, found->second.runs(size));
}

void Ledger::clear() {
  const std::scoped_lock lock(lock_);
  histories_.clear();
}

void Ledger::save_changes(const fs::path& root) const {
  for (const auto& [name, history] : inspect([](const Histories& all) { return all; })) {
    if (std::ranges::none_of(history.entries, &History::Entry::changed)) continue;
    // Another process may have learned more, or calibrated, since this one started.
    History latest = history_in(folder_in(root) / name);
    if (latest.entries.empty())
      latest = history;
    else
      latest.adopt_changes(history);
    write(root, name, latest);
  }
}

void Ledger::save_all(const fs::path& root) const {
  for (const auto& [name, history] : inspect([](const Histories& all) { return all; }))
    write(root, name, history);
}

void Ledger::write(const fs::path& root, const std::string& name, const History& history) const {
  fs::create_directories(folder_in(root));
  std::ostringstream text;
  write_history(history, of_gpu_, precision_named(name.front()).flops_per_fma, text);
  replace_text(folder_in(root) / name, text.str());
}

void Ledger::copy_files(const fs::path& from, const fs::path& to) const {
  fs::create_directories(folder_in(to));
  for (const fs::path& file : fs::directory_iterator(folder_in(from)))
    replace_text(folder_in(to) / file.filename(),
                 (std::ostringstream() << std::ifstream(file).rdbuf()).str());
  for (const fs::path& file : fs::directory_iterator(folder_in(to)))
    if (!exists(folder_in(from) / file.filename())) remove_all(file);
}

fs::path Ledger::folder_in(const fs::path& root) const {
  return root / format_version / signature_;
}

}  // namespace tessera::runtime
