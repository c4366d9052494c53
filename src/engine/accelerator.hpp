// The life of the process's device: looked for, forecast, started, measured, perhaps lost.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "engine/build_record.hpp"
#include "engine/offloader.hpp"
#include "settings/settings.hpp"

namespace outboard {

// Any thread may call any member.
class Accelerator {
 public:
  Accelerator(DeviceChoice choice, const Settings& settings);

  // Its texts last as long as the accelerator.
  struct Status {
    std::optional<Reason> unusable;
    std::string_view problem;  // goes with `unusable`
    std::string_view name;     // empty until it has started
    DeviceRates rates;         // measured where they have been, and otherwise forecast
    FlopRates measured_flops;
    std::int64_t memory = 0;  // that a call may use
    bool solver_started = false;
    std::string_view no_solver;  // why LAPACK cannot be offloaded, once that is known
    Reason no_solver_reason = Reason::unsupported;
    SolverForecast solver;
    // These hold until it has started and said otherwise.
    bool has_double = true;
    bool shares_memory = false;

    bool started() const { return !name.empty(); }
    bool takes(Precision precision) const {
      return !unusable && (has_double || is_single(precision));
    }
  };

  const DeviceChoice& choice() const { return choice_; }
  std::string id() const { return choice_.id(); }

  // Looks for the device the first time, which is quick and starts nothing.
  Status status();

  // Starts the device if need be. With a precision, also measures the rates that the cost model
  // needs for it, once. Null if the device is unusable, or lacks a solver that is needed.
  Offloader* ready(std::optional<Precision> to_measure, bool needs_solver = false);

  // What the next call of the routine in this row of the ledger will spend on building kernels.
  // Known once `status` has been asked.
  double build_seconds(std::size_t row) const { return builds_.seconds_before(row); }
  // After the device has made such a call.
  void note_built(std::size_t row) {
    if (build_seconds(row) > 0) builds_.note(row, offloader_->take_build_seconds());
  }

  // Whether another thread is starting or measuring it, so that `ready` would wait.
  bool starting() const { return starting_; }

  // Null unless it has started, and in a forked child. It may have failed since.
  Offloader* started() const { return started_; }

  std::int64_t memory_cap() const { return memory_cap_; }
  void set_memory_cap(std::int64_t bytes);
  int staging_threads() const;
  // Zero is automatic.
  int threads() const { return threads_; }
  void set_threads(int threads);

  // For pthread_atfork. A child must not touch a device that its parent had begun to start.
  void before_fork() { status_mutex_.lock(); }
  bool touched() const { return touched_; }
  void after_fork(bool lost);

 private:
  void start();
  void apply_memory_cap();
  void start_solver();
  void measure(Precision precision);
  void pool_with_earlier(DeviceRates& rates, Precision precision) const;
  void give_up(Reason reason, const std::string& problem);

  const DeviceChoice choice_;
  const std::optional<Rank> rank_;
  std::atomic<std::int64_t> memory_cap_;
  std::atomic<int> threads_;

  std::mutex status_mutex_;  // never held for long
  Status status_;
  bool looked_ = false;
  std::atomic<bool> touched_ = false;
  std::string identity_;
  std::string name_;
  std::string problem_;
  std::string no_solver_;
  BuildRecord builds_;

  std::mutex start_mutex_;
  std::atomic<bool> starting_ = false;
  std::unique_ptr<Offloader> offloader_;
  std::atomic<Offloader*> started_ = nullptr;
  std::int64_t own_part_ = 0;  // of its memory, among the ranks
  std::int64_t free_at_start_ = 0;
  double start_seconds_ = 0;
  bool link_measured_ = false;
};

}  // namespace outboard
