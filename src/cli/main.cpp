#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <initializer_list>

#include "cli/commands.hpp"
#include "settings/values.hpp"

namespace outboard::cli {
namespace {

constexpr int refused = 2;

constexpr const char* run_footer = R"(
Each option has a variable, such as OUTBOARD_MAX_MEMORY for --max-memory; the option wins.
The exit status, signals and streams are the program's. Everything after PROGRAM is its own.

Keys of the emulated device: memory=SIZE, gflops=N, link=GB/s, start=SECONDS, fail_at=N.

Examples:
  outboard run python fit.py
  outboard run --report --max-memory 8G -- Rscript model.R
  outboard run --what-if h100 python fit.py
  outboard run --device emulated --offload always --report -- ./solver)";

// An option takes effect by setting its variable, which is also how it reaches the program.
void add_settings(CLI::App& command, std::initializer_list<std::string_view> only = {}) {
  for (const SettingRow& row : setting_rows()) {
    if (only.size() > 0 && std::find(only.begin(), only.end(), row.option) == only.end()) continue;
    if (row.value_name == nullptr) {
      command.add_flag_callback(
          row.option, [&row] { setenv(row.variable, "1", 1); }, row.help);
      continue;
    }
    const auto set = [&row](const std::string& text) {
      Settings checked;
      apply_setting(row, row.option, text, checked);
      setenv(row.variable, text.c_str(), 1);
    };
    CLI::Option* option = command.add_option_function<std::string>(row.option, set, row.help);
    option->type_name(row.value_name);
    std::string_view(row.option) == "--device" ? option->join(';') : option->take_last();
  }
}

// Where the program's own words begin: after "--", or at the first word that is neither one of
// our options nor the value of one.
int start_of_program(int count, char** words) {
  const std::string_view command = count > 1 ? words[1] : "";
  if (command != "run" && command != "doctor") return count;
  for (int index = 2; index < count; ++index) {
    const std::string_view word = words[index];
    if (word == "--" || !word.starts_with('-')) return index;
    for (const SettingRow& row : setting_rows()) {
      if (word == row.option && row.value_name != nullptr) ++index;
    }
  }
  return count;
}

// Shows the program's place in the usage line, although CLI11 never sees its words.
void describe_program(CLI::App& command, const std::string& words) {
  struct Usage : CLI::Formatter {
    std::string words;
    std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
      return fmt::format("Usage: {} {}\n", name, words);
    }
  };
  auto usage = std::make_shared<Usage>();
  usage->words = words;
  command.formatter(usage);
}

int main(int count, char** words) {
  CLI::App app{"Runs unmodified programs with their heavy linear algebra on the GPU.", "outboard"};
  app.set_version_flag("--version", "outboard " OUTBOARD_VERSION);
  app.require_subcommand(0, 1);
  app.footer("\nStart with: outboard run --report -- python script.py");

  CLI::App& run = *app.add_subcommand("run", "Run a program with its BLAS and LAPACK offloaded");
  add_settings(run);
  describe_program(run, "[OPTIONS] [--] PROGRAM [ARG...]");
  run.footer(run_footer);

  bool json = false;
  CLI::App& devices = *app.add_subcommand("devices", "List the host and devices, with their rates");
  devices.add_flag("--json", json, "print JSON");
  add_settings(devices, {"--device", "--threads"});
  devices.footer("");

  CLI::App& check = *app.add_subcommand("doctor", "Say what works here, and how to mend the rest");
  add_settings(check, {"--device"});
  describe_program(check, "[OPTIONS] [-- PROGRAM]");
  check.footer("\nPROGRAM is inspected, not run. The exit status is 1 if something is broken.");

  BenchOptions options;
  CLI::App& timing =
      *app.add_subcommand("bench", "Time host against device, and find the crossing");
  timing.add_option("ROUTINE", options.routines,
                    "such as dgemm (default: sgemm dgemm dsyrk dtrsm)");
  timing.add_option("--largest", options.largest, "the largest order to time (default: 8192)")
      ->check(CLI::Range(std::int64_t{16}, std::int64_t{32768}).description(""))
      ->type_name("N");
  timing.add_option("--blas", options.blas, "the host's BLAS (default: the system's libblas.so.3)")
      ->type_name("FILE");
  timing
      .add_option("--profile", options.profile, "time the device alone, for `run --what-if FILE`")
      ->type_name("FILE")
      ->excludes("ROUTINE", "--blas");
  add_settings(timing, {"--device", "--max-memory", "--threads"});
  timing.footer("\nDevice times include the transfers from and to ordinary host memory.");

  if (count > 1 && *words[1] != '-' &&
      app.get_subcommands([&](CLI::App* each) { return each->check_name(words[1]); }).empty()) {
    throw Refusal(
        fmt::format("'{0}' is not run, devices, doctor or bench; to run a program, use "
                    "`outboard run {0}`",
                    words[1]));
  }
  int own = start_of_program(count, words);
  try {
    app.parse(own, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : refused;
  }
  if (own < count && std::string_view(words[own]) == "--") ++own;
  const std::vector<std::string> program(words + own, words + count);

  if (check) return doctor(program);
  const Settings settings =
      settings_from_environment([](const std::string& complaint) { throw Refusal(complaint); });
  if (run) return run_program(settings, program);
  if (devices) return list_devices(settings, json);
  if (timing) return (options.profile.empty() ? bench : write_profile)(settings, options);
  fmt::print(stderr, "{}", app.help());
  return refused;
}

}  // namespace
}  // namespace outboard::cli

int main(int count, char** words) {
  try {
    return outboard::cli::main(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "outboard: %s\n", error.what());
    return outboard::cli::refused;
  }
}
