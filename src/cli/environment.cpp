#include "cli/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/commands.hpp"
#include "devices/catalog.hpp"
#include "engine/entry.hpp"
#include "engine/rate_cache.hpp"
#include "system/variables.hpp"

namespace outboard::cli {
namespace {

// We go before the user's preloads, since one may be a BLAS; but sanitizers insist on being first.
// Another copy of the interposer is dropped.
std::string preload_list(const std::string& ours) {
  std::vector<std::string> before;
  std::vector<std::string> after{ours};
  const std::string existing = variable_text("LD_PRELOAD");
  for (std::size_t begin = 0; begin < existing.size();) {
    const std::size_t end = std::min(existing.find_first_of(": ", begin), existing.size());
    const std::string entry = existing.substr(begin, end - begin);
    begin = end + 1;
    const std::string name = std::filesystem::path(entry).filename();
    if (entry.empty() || name.starts_with(preload_file)) continue;
    (name.find("san.so") != std::string::npos || name.starts_with("libclang_rt.") ? before : after)
        .push_back(entry);
  }
  before.insert(before.end(), after.begin(), after.end());
  return fmt::format("{}", fmt::join(before, ":"));
}

// Whoever can write to it could have any code preloaded.
bool is_ours_alone(const std::filesystem::path& folder) {
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// Whether no stranger can put another folder in the place of this one, as the owner of
// /tmp/outboard could. The path has no links in it.
bool stays_in_place(std::filesystem::path folder) {
  while (folder.has_relative_path()) {
    folder = folder.parent_path();
    struct stat status {};
    if (stat(folder.c_str(), &status) != 0) return false;
    if (status.st_uid != geteuid() && status.st_uid != 0) return false;
    if ((status.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH) return false;
  }
  return true;
}

bool fits_preload_list(const std::filesystem::path& path) {
  return !path.empty() && path.string().find_first_of(" :") == std::string::npos;
}

// A link in the cache, by which the file has a path that LD_PRELOAD can hold. Empty if none can be
// made.
std::string plain_path_to(const std::filesystem::path& file) {
  std::filesystem::path folder = cache_path("link", file);
  if (!fits_preload_list(folder)) return {};
  // Any of these may have been done before, or by another launcher just now.
  std::error_code ignored;
  std::filesystem::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), 0755);
  folder = std::filesystem::canonical(folder.parent_path(), ignored) / folder.filename();
  if (!folder.is_absolute() || !fits_preload_list(folder)) return {};
  if (!is_ours_alone(folder) || !stays_in_place(folder)) return {};
  const std::filesystem::path link = folder / file.filename();
  std::filesystem::create_symlink(file, link, ignored);
  return std::filesystem::read_symlink(link, ignored) == file ? link : "";
}

}  // namespace

void keeping_environment(FunctionRef<> work) {
  std::vector<std::string> before;
  for (char** entry = environ; *entry != nullptr; ++entry) before.emplace_back(*entry);
  work();
  clearenv();
  for (const std::string& entry : before) putenv(strdup(entry.c_str()));
}

void preload_interposer() {
  const std::string folder = library_directory();
  std::string path = folder + '/' + preload_file;
  if (!std::filesystem::exists(path)) {
    throw Refusal(fmt::format("{} is missing; build or install Outboard again", path));
  }
  if (folder.find_first_of(":;") != std::string::npos) {
    throw Refusal(
        fmt::format("the loader cannot preload from {}, which has a colon or semicolon "
                    "in it; move Outboard",
                    folder));
  }
  // A space separates entries in LD_PRELOAD. It does not in LD_LIBRARY_PATH, but that is the last
  // resort, since scripts often replace it.
  if (folder.find(' ') != std::string::npos) path = plain_path_to(path);
  if (path.empty()) {
    const std::string search = variable_text("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", (search.empty() ? folder : search + ':' + folder).c_str(), 1);
    path = preload_file;
  }
  setenv("LD_PRELOAD", preload_list(path).c_str(), 1);
}

// Every Python runs the first sitecustomize on its path. Another tree's is dropped, as its
// interposer is. An empty entry means the current directory, but an empty variable does not.
void activate_python_layer() {
  const std::filesystem::path folder = library_directory();
  std::filesystem::path ours = folder / "python/outboard/_startup";
  if (!std::filesystem::exists(ours)) ours = folder.parent_path() / "_startup";  // in a wheel
  if (!std::filesystem::exists(ours)) return;
  std::string list = ours;
  const std::string existing = variable_text("PYTHONPATH");
  for (std::size_t begin = 0; !existing.empty() && begin <= existing.size();) {
    const std::size_t end = std::min(existing.find(':', begin), existing.size());
    const std::string entry = existing.substr(begin, end - begin);
    begin = end + 1;
    if (!entry.ends_with("/outboard/_startup")) list += ':' + entry;
  }
  setenv("PYTHONPATH", list.c_str(), 1);
}

}  // namespace outboard::cli
