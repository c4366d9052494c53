#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/program.hpp"
#include "cli/supervisor.hpp"
#include "devices/catalog.hpp"
#include "engine/entry.hpp"
#include "engine/profile_file.hpp"
#include "report/session.hpp"
#include "system/files.hpp"
#include "system/threads.hpp"

namespace outboard::cli {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// We go before the user's preloads, since one may be a BLAS; but sanitizers insist on being first.
// Another copy of the interposer is dropped.
std::string preload_list(const std::string& ours) {
  std::vector<std::string> before;
  std::vector<std::string> after{ours};
  const std::string existing = variable("LD_PRELOAD");
  for (std::size_t begin = 0; begin < existing.size();) {
    const std::size_t end = std::min(existing.find_first_of(": ", begin), existing.size());
    const std::string entry = existing.substr(begin, end - begin);
    begin = end + 1;
    const std::string name = std::filesystem::path(entry).filename();
    if (entry.empty() || name == preload_file) continue;
    (name.find("san.so") != std::string::npos || name.starts_with("libclang_rt.") ? before : after)
        .push_back(entry);
  }
  before.insert(before.end(), after.begin(), after.end());
  return fmt::format("{}", fmt::join(before, ":"));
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
  // A space separates entries in LD_PRELOAD, but not in LD_LIBRARY_PATH.
  if (folder.find(' ') != std::string::npos) {
    const std::string search = variable("LD_LIBRARY_PATH");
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
  const std::string existing = variable("PYTHONPATH");
  for (std::size_t begin = 0; !existing.empty() && begin <= existing.size();) {
    const std::size_t end = std::min(existing.find(':', begin), existing.size());
    const std::string entry = existing.substr(begin, end - begin);
    begin = end + 1;
    if (!entry.ends_with("/outboard/_startup")) list += ':' + entry;
  }
  setenv("PYTHONPATH", list.c_str(), 1);
}

// By its full path, since the program may change its directory. Returns the device's name.
std::string pass_on_profile(const Settings& settings) {
  if (!settings.devices.empty() || settings.offload != Offload::automatic || settings.host_share) {
    throw Refusal("--what-if uses no device, so --device, --offload and --host-share do not apply");
  }
  const std::filesystem::path path = find_profile(settings.what_if);
  setenv("OUTBOARD_WHAT_IF", path.c_str(), 1);
  return read_profile(path).device;
}

// A program that cannot be inspected may still run.
std::string obstacle_in(const std::string& program) {
  try {
    return inspect_program(program).obstacle;
  } catch (const std::exception&) {
    return {};
  }
}

// Returns only if it fails, with the status that a shell would give.
int execute(const std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const int error = errno;
  fmt::print(stderr, "outboard: cannot run '{}': {}\n", command[0], std::strerror(error));
  return error == ENOENT ? 127 : 126;
}

}  // namespace

void require_named_devices(const Settings& settings) {
  const SignalsBlocked blocked;  // a driver's threads must not take the signals that we pass on
  for (const DeviceChoice& choice : settings.devices) {
    try {
      require_device(choice);
    } catch (const DeviceError& error) {
      throw Refusal(fmt::format("device {} is absent: {}", choice.id(), error.what()));
    }
  }
}

int run_program(const Settings& settings, const std::vector<std::string>& command) {
  if (command.empty()) throw Refusal("no program to run; try `outboard run python script.py`");
  if (!std::ranges::all_of(settings.devices, is_plainly_present)) require_named_devices(settings);
  const std::string pretended = settings.what_if.empty() ? "" : pass_on_profile(settings);
  preload_interposer();
  activate_python_layer();
  unsetenv("OUTBOARD_REPORT");
  unsetenv("OUTBOARD_REPORT_JSON");
  if (!settings.wants_report()) return execute(command);

  // Only a parent can report on a program that is killed, or that skips its exit handlers.
  const std::optional<SharedLedger> outer = inherit_ledger();
  const ReportSession session(settings);
  session.ledger().profile.set_once(pretended);
  // A name such as /dev/stdout or /dev/fd/63 needs its descriptor at the end.
  const bool keep_descriptors = names_descriptor(settings.report_json);
  const std::string obstacle = obstacle_in(command[0]);  // while the file is sure to be there
  const Outcome outcome = supervise([&] { return execute(command); }, keep_descriptors);
  if (outer) outer->ledger->add(session.ledger());
  try {
    outcome.started ? session.publish(obstacle) : session.discard();
  } catch (const std::exception& error) {
    fmt::print(stderr, "outboard: {}\n", error.what());
  }
  return exit_like(outcome.status);
}

}  // namespace outboard::cli
