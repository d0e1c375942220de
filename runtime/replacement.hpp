#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string_view>

namespace tessera::runtime {

/// While one lives, this thread's writes past `ulimit -f` fail as on a full disk, and do not end
/// the process.
class GentleSizeLimit {
 public:
  GentleSizeLimit() {
    sigemptyset(&signal_);
    sigaddset(&signal_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signal_, &mask_);
  }
  GentleSizeLimit(const GentleSizeLimit&) = delete;
  GentleSizeLimit& operator=(const GentleSizeLimit&) = delete;
  ~GentleSizeLimit() {
    if (sigismember(&mask_, SIGXFSZ) == 1) return;
    const timespec no_wait{};
    sigtimedwait(&signal_, nullptr, &no_wait);
    pthread_sigmask(SIG_UNBLOCK, &signal_, nullptr);
  }

 private:
  sigset_t signal_{};
  sigset_t mask_{};
};

/// Standard output or error, if the path leads to its file. Replacing that would lose what the
/// process prints, so it is written to instead.
inline std::FILE* standard_stream_at(const std::filesystem::path& path) {
  struct stat named {};
  struct stat open {};
  if (stat(path.c_str(), &named) != 0) return nullptr;
  for (std::FILE* stream : {stdout, stderr})
    if (fstat(fileno(stream), &open) == 0 && open.st_dev == named.st_dev &&
        open.st_ino == named.st_ino)
      return stream;
  return nullptr;
}

/// A file that appears whole or not at all. Failures throw std::filesystem::filesystem_error.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& path)
      : target_(weakly_canonical(absolute(path))),
        draft_(target_.parent_path() /
               (".tessera-" + std::to_string(std::random_device()()) + ".tmp")) {
    // Renaming would put a file in the place of a device, a pipe or a link that leads nowhere.
    if (exists(symlink_status(target_)) && !is_regular_file(target_)) fail(ENOTSUP);
    open_nameless();
    if (file_ == nullptr) file_ = std::fopen(draft_.c_str(), "wbxe");
    if (file_ == nullptr) fail(errno);
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    std::fclose(file_);
    std::remove(draft_.c_str());
  }

  [[nodiscard]] std::FILE* file() const { return file_; }

  /// For what could not be made again after a power cut.
  void sync() const {
    if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0) fail(errno);
  }

  void commit() const {
    if (std::fflush(file_) != 0 || std::ferror(file_) != 0) fail(errno);
    if (!nameless_.empty() &&
        linkat(AT_FDCWD, nameless_.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      fail(errno);
    if (const auto old = status(target_); exists(old)) permissions(draft_, old.permissions());
    rename(draft_, target_);
  }

 private:
  /// Where the file system allows it, a process that is killed leaves no draft to fill the disk.
  void open_nameless() {
    const std::string descriptors = "/proc/self/fd/";
    if (access(descriptors.c_str(), X_OK) != 0) return;
    const int descriptor =
        open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) return;
    file_ = fdopen(descriptor, "wb");
    if (file_ == nullptr)
      close(descriptor);
    else
      nameless_ = descriptors + std::to_string(descriptor);
  }

  [[noreturn]] void fail(int error) const {
    throw std::filesystem::filesystem_error("cannot write", target_,
                                            {error, std::generic_category()});
  }

  GentleSizeLimit size_limit_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::string nameless_;  ///< The way to the file, if it gets the draft's name only at the end.
  std::FILE* file_ = nullptr;
};

inline void replace_text(const std::filesystem::path& path, std::string_view text) {
  const Replacement replacement(path);
  std::fwrite(text.data(), 1, text.size(), replacement.file());
  replacement.commit();
}

}  // namespace tessera::runtime
