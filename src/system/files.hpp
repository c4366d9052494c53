// What can be told of a file before it is written.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string>

namespace outboard {

// Such as /dev/stdout or /dev/fd/63.
inline bool names_descriptor(const std::filesystem::path& path) {
  const std::string folder = path.lexically_normal().parent_path();
  return folder == "/dev" || folder == "/dev/fd" || folder.starts_with("/proc/");
}

// The errno that writing to this absolute path would give, or zero. A file that is there stays
// whole.
inline int write_error(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return EISDIR;
  if (access(path.c_str(), W_OK) == 0) return 0;
  if (errno != ENOENT) return errno;
  // Writing through a dangling link makes the file that it names.
  const std::filesystem::path target = std::filesystem::read_symlink(path, ignored);
  if (!target.empty()) return write_error(path.parent_path() / target);
  return access((path.parent_path() / ".").c_str(), W_OK) == 0 ? 0 : errno;
}

}  // namespace outboard
