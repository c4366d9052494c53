#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/environment.hpp"
#include "cli/program.hpp"
#include "cli/supervisor.hpp"
#include "devices/catalog.hpp"
#include "engine/profile_file.hpp"
#include "report/session.hpp"
#include "system/files.hpp"
#include "system/threads.hpp"

namespace outboard::cli {
namespace {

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
  if (!std::ranges::all_of(settings.devices, is_plainly_present)) {
    keeping_environment([&] { require_named_devices(settings); });
  }
  const std::string pretended = settings.what_if.empty() ? "" : pass_on_profile(settings);
  preload_interposer();
  activate_python_layer();
  unsetenv("OUTBOARD_REPORT");
  unsetenv("OUTBOARD_REPORT_JSON");
  if (const std::string obstacle = preload_obstacle(executable_of(command[0])); !obstacle.empty()) {
    dprintf(STDERR_FILENO, "outboard: %s\n", obstacle.c_str());  // a failure must not stop the run
  }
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
