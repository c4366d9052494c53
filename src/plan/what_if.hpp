// What a device that is not here would have saved, from a profile of it.
#pragma once

#include <string>
#include <vector>

#include "plan/cost.hpp"
#include "plan/starts.hpp"

namespace outboard {

struct Profile {
  // Of a square_call, from and to ordinary memory.
  struct Timing {
    Function function;
    std::int64_t order;
    double seconds;
  };

  std::string device;
  std::int64_t memory = 0;
  DeviceRates rates{};
  SolverForecast solver{};
  std::vector<Timing> timings{};
};

// The routines that a profile times, one for each kind of work.
inline constexpr std::array profiled_routines{Routine::gemm,  Routine::getrf, Routine::potrf,
                                              Routine::geqrf, Routine::syevd, Routine::gesdd,
                                              Routine::geev};

// For one of those routines other than gemm, in double precision: a call with its usual results,
// which lie after its input in `memory`. That holds 3 n + 2 columns.
LapackCall square_call(Routine routine, std::int64_t order, std::byte* memory);

// The cost model's time, corrected by the nearest timing of the same kind of work.
double device_seconds(const Profile& profile, const Job& job);

// Follows one process's calls, and starts the device when the engine would have.
class WhatIf {
 public:
  explicit WhatIf(Profile profile) : profile_(std::move(profile)) {}
  const Profile& profile() const { return profile_; }

  // The time of a call that took `host_seconds`, with any start; nothing if it would have stayed.
  std::optional<double> seconds_offloaded(const Job& job, double host_seconds);

  // A child forked after the start would not have the device.
  void note_forked_child() { lost_ = starts_.device; }
  bool lost() const { return lost_; }

 private:
  Profile profile_;
  Starts starts_;
  bool lost_ = false;
};

}  // namespace outboard
