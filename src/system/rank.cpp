#include "system/rank.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace outboard {
namespace {

struct RankVariables {
  const char* number;
  const char* count;
  const char* local;
  const char* local_count;  // null for Slurm, which lists the counts of all nodes
};

// Slurm is last, since mpirun starts its own daemons as Slurm's tasks. A batch script has
// SLURM_PROCID too, but none of the variables of a step.
constexpr auto rank_variables = std::to_array<RankVariables>({
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK",
     "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", nullptr},
});

std::optional<int> number_in(const char* variable) {
  const char* value = std::getenv(variable);
  const std::string_view text = value == nullptr ? "" : value;
  int number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || rest != text.end() || number < 0) return std::nullopt;
  return number;
}

// "4(x2),3" is two nodes of four tasks, and then one of three.
std::optional<int> slurm_tasks_here() {
  const char* counts = std::getenv("SLURM_STEP_TASKS_PER_NODE");
  if (counts == nullptr) return std::nullopt;
  int node = number_in("SLURM_NODEID").value_or(0);
  std::istringstream list(counts);
  for (std::string item; std::getline(list, item, ',');) {
    int tasks = 0;
    int nodes = 1;
    if (std::sscanf(item.c_str(), "%9d(x%9d)", &tasks, &nodes) < 1 || nodes < 1) break;
    if (node < nodes) return tasks;
    node -= nodes;
  }
  return std::nullopt;
}

pid_t parent_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) return std::stoi(line.substr(line.find(':') + 1));
  }
  return 0;
}

}  // namespace

std::optional<Rank> rank_from_environment() {
  for (const RankVariables& names : rank_variables) {
    const std::optional<int> local = number_in(names.local);
    const std::optional<int> local_count =
        names.local_count == nullptr ? slurm_tasks_here() : number_in(names.local_count);
    if (!local || !local_count || *local >= *local_count) continue;
    if (*local_count == 1 && number_in(names.count).value_or(1) == 1) break;
    return Rank{number_in(names.number).value_or(*local), *local, *local_count, names.local};
  }
  return std::nullopt;
}

// Whatever stands between the launcher and us, such as a wrapper script, has our rank too.
JobLauncher::JobLauncher(const Rank& rank) : pid_(getppid()) {
  while (pid_ != 0 && variable(rank.variable)) pid_ = parent_of(pid_);
}

std::optional<std::string> JobLauncher::variable(std::string_view name) const {
  const std::string start = fmt::format("{}=", name);
  std::ifstream environment(fmt::format("/proc/{}/environ", pid_));
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry.starts_with(start)) return entry.substr(start.size());
  }
  return std::nullopt;
}

}  // namespace outboard
