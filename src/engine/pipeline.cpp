#include "engine/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "system/stopwatch.hpp"

namespace outboard {
namespace {

// Steps queued ahead. A vendor's queue blocks its caller when full, which would stall the copies.
constexpr std::int64_t most_queued_steps = 32;
// A problem with less to stage than this is copied by the calling thread alone.
constexpr std::int64_t bytes_worth_workers = 1 << 20;
// After this long without progress the device is busy with something long, and we nap.
constexpr double spin_seconds = 1e-3;
constexpr std::chrono::microseconds nap{50};

// One thread makes every call to the device, and polls for what has finished. Each of the three
// lists is worked through in order, so its state is a few counts.
class Pipeline {
 public:
  Pipeline(const Schedule& schedule, std::byte* workspace, Queues& queues, Stager& stager,
           const PinnedOperands& pinned)
      : schedule_(schedule),
        workspace_(workspace),
        queues_(queues),
        stager_(stager),
        pinned_(pinned) {}

  PipelineResult run() {
    stager_.begin(bytes_to_stage() >= bytes_worth_workers, schedule_.fresh_output);
    try {
      for (Stopwatch idle; done_.downloads < std::ssize(schedule_.downloads);) {
        const std::int64_t before = advances();
        advance_uploads();
        advance_steps();
        advance_downloads();
        if (stager_.help() || advances() != before) {
          idle = {};
        } else if (idle.seconds() < spin_seconds) {
          std::this_thread::yield();
        } else {
          std::this_thread::sleep_for(nap);
        }
      }
    } catch (const std::exception& error) {
      result_.failure = error.what();
      salvage();
    }
    stager_.end();
    result_.delivered = arrived_;
    return result_;
  }

 private:
  std::int64_t advances() const {
    return packed_ + sent_ + done_.uploads + launched_ + done_.steps + requested_ + arrived_ +
           done_.downloads;
  }

  // A triangle comes back through a slot, since a copy would overwrite the rectangle around it.
  bool direct(Direction direction, const Transfer& transfer) const {
    if (direction == Direction::down && transfer.part != Part::all) return false;
    return std::any_of(pinned_.begin(), pinned_.end(), [&](const Matrix& operand) {
      return std::less_equal<>{}(operand.data, transfer.host.data) &&
             std::less_equal<>{}(transfer.host.data + transfer.host.extent_bytes(),
                                 operand.data + operand.extent_bytes());
    });
  }

  std::int64_t bytes_to_stage() const {
    const auto sum = [&](Direction direction, const std::vector<Transfer>& transfers) {
      return std::accumulate(transfers.begin(), transfers.end(), std::int64_t{0},
                             [&](std::int64_t bytes, const Transfer& transfer) {
                               return bytes +
                                      (direct(direction, transfer) ? 0 : transfer.host.bytes());
                             });
    };
    return sum(Direction::up, schedule_.uploads) + sum(Direction::down, schedule_.downloads);
  }

  Matrix device_side(const Transfer& transfer) const {
    return {workspace_ + transfer.offset, transfer.host.rows, transfer.host.columns,
            transfer.stride, transfer.host.precision};
  }

  Matrix host_side(Direction direction, std::int64_t index, const Transfer& transfer) const {
    return direct(direction, transfer) ? transfer.host
                                       : stager_.slot(direction, index, transfer.host);
  }

  void stage(Direction direction, std::int64_t index, const Transfer& transfer) {
    if (direct(direction, transfer)) return;
    stager_.start(direction, index, transfer.host, transfer.part);
    result_.traffic.staged += transfer.host.bytes();
  }

  void advance_uploads() {
    const std::vector<Transfer>& uploads = schedule_.uploads;
    done_.uploads = sent_ - queues_.upload->pending();
    const std::int64_t limit = std::min(std::ssize(uploads), done_.uploads + stager_.slots());
    for (; packed_ < limit && done_.reaches(uploads[packed_].needs); ++packed_) {
      stage(Direction::up, packed_, uploads[packed_]);
    }
    for (; sent_ < packed_ && !stager_.busy(Direction::up, sent_); ++sent_) {
      const Transfer& transfer = uploads[sent_];
      queues_.upload->upload(device_side(transfer), host_side(Direction::up, sent_, transfer));
      result_.traffic.to_device += transfer.host.bytes();
    }
  }

  std::size_t queue_of(std::int64_t step) const {
    return static_cast<std::size_t>(schedule_.steps[step].chain) % queues_.compute.size();
  }

  void advance_steps() {
    // The oldest step is done once its queue has fewer pending than we have counted there.
    for (; done_.steps < launched_; ++done_.steps) {
      const std::size_t queue = queue_of(done_.steps);
      if (queues_.compute[queue]->pending() == queued_[queue]) break;
      --queued_[queue];
    }
    // One launch a turn: some take long enough for the copies to run dry.
    if (launched_ == std::min(std::ssize(schedule_.steps), done_.steps + most_queued_steps)) return;
    const Step& step = schedule_.steps[launched_];
    if (!done_.reaches(step.needs)) return;
    Call call = step.call;
    call.a.data = workspace_ + step.offsets[0];
    call.b.data = workspace_ + step.offsets[1];
    call.c.data = workspace_ + step.offsets[2];
    queues_.compute[queue_of(launched_)]->compute(call);
    ++queued_[queue_of(launched_++)];
  }

  void accept_arrivals(std::int64_t outstanding) {
    for (; arrived_ < requested_ - outstanding; ++arrived_) {
      stage(Direction::down, arrived_, schedule_.downloads[arrived_]);
      result_.traffic.from_device += schedule_.downloads[arrived_].host.bytes();
    }
  }

  void advance_downloads() {
    const std::vector<Transfer>& downloads = schedule_.downloads;
    accept_arrivals(queues_.download->pending());
    while (done_.downloads < arrived_ && !stager_.busy(Direction::down, done_.downloads)) {
      ++done_.downloads;
    }
    const std::int64_t limit = std::min(std::ssize(downloads), done_.downloads + stager_.slots());
    for (; requested_ < limit && done_.reaches(downloads[requested_].needs); ++requested_) {
      const Transfer& transfer = downloads[requested_];
      queues_.download->download(host_side(Direction::down, requested_, transfer),
                                 device_side(transfer));
    }
  }

  // What reached a slot is as good as delivered, since the copy from there cannot fail.
  void salvage() {
    queues_.upload->drain();
    for (const auto& queue : queues_.compute) queue->drain();
    accept_arrivals(queues_.download->drain());
    for (std::int64_t index = arrived_; index < requested_; ++index) {
      result_.damaged = result_.damaged || direct(Direction::down, schedule_.downloads[index]);
    }
  }

  const Schedule& schedule_;
  std::byte* workspace_;
  Queues& queues_;
  Stager& stager_;
  const PinnedOperands& pinned_;

  Progress done_;
  std::int64_t packed_ = 0;     // uploads handed to the stager
  std::int64_t sent_ = 0;       // uploads handed to the device
  std::int64_t launched_ = 0;   // steps handed to the device
  std::int64_t requested_ = 0;  // downloads asked of the device
  std::int64_t arrived_ = 0;    // downloads handed to the stager
  std::array<std::int64_t, std::tuple_size_v<decltype(Queues::compute)>> queued_{};
  PipelineResult result_;
};

}  // namespace

PipelineResult run_pipeline(const Schedule& schedule, std::byte* workspace, Queues& queues,
                            Stager& stager, const PinnedOperands& pinned) {
  return Pipeline(schedule, workspace, queues, stager, pinned).run();
}

}  // namespace outboard
