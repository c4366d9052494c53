// A process's place in an MPI or Slurm job, as the job's launcher tells it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace outboard {

struct Rank {
  int number = 0;  // in the whole job
  int local = 0;   // among the job's ranks on this machine
  int local_count = 1;
  std::string_view variable{};  // the one that gave `local`

  bool from_slurm() const { return variable.starts_with("SLURM_"); }
};

// Nothing outside a job, in a job of one rank, or if the variables make no sense.
std::optional<Rank> rank_from_environment();

// The process that started this machine's ranks, such as mpirun. What it has, they have together.
class JobLauncher {
 public:
  explicit JobLauncher(const Rank& rank);

  pid_t pid() const { return pid_; }  // zero if it cannot be seen, as from a container
  // Nothing if it lacks the variable, or belongs to another user.
  std::optional<std::string> variable(std::string_view name) const;

 private:
  pid_t pid_;
};

}  // namespace outboard
