#include "plan/experience.hpp"

#include <algorithm>

namespace outboard {
namespace {

constexpr double slowest_host_flops = 1e9;
// A timing this long, or of a product this large, shows a threaded library at its full rate.
constexpr double telling_seconds = 4e-3;
constexpr std::int64_t largest_trial = 1024;
constexpr double trial_fraction = 1.0 / 32;
// A side may be this many times quicker than its model.
constexpr double model_error = 2;
constexpr int most_futile_shares = 2;
// Of the host's time alone. A device half as fast as the host would just reach it.
constexpr double longest_paying_share = 2.0 / 3;

}  // namespace

double Experience::host_flops(Precision precision) const {
  return best_[precision] > 0 ? best_[precision] : slowest_host_flops;
}

bool Experience::knows_host(const Job& job) const {
  const auto found = similar_.find(job.kind());
  return best_[job.function.precision] > 0 ||
         (found != similar_.end() && found->second.host_seconds_per_flop.samples > 0);
}

std::int64_t Experience::useful_trial(const Job& job) const {
  const Precision precision = job.function.precision;
  if (longest_[precision] >= telling_seconds) return 0;
  for (std::int64_t order = smallest_trial; order <= largest_trial; order *= 2) {
    const auto flops = static_cast<double>((is_complex(precision) ? 8 : 2) * order * order * order);
    if (flops > largest_[precision]) return flops <= job.flops * trial_fraction ? order : 0;
  }
  return 0;
}

void Experience::note_host_rate(Precision precision, double flops, double seconds) {
  best_[precision] = std::max(best_[precision], flops / seconds);
  if (flops <= largest_[precision]) return;
  largest_[precision] = flops;
  // Scaled to the best rate: a call that was slow for its shape says little about the library.
  longest_[precision] = flops / best_[precision];
}

Estimate Experience::corrected(const Job& job, const Estimate& model) const {
  Estimate result = model;
  const auto found = similar_.find(job.kind());
  if (found == similar_.end()) return result;
  const Similar& seen = found->second;
  if (seen.host_seconds_per_flop.samples > 0) {
    result.host = seen.host_seconds_per_flop.value * job.flops;
  }
  result.device *= seen.device_factor.value();
  return result;
}

bool Experience::choose_device(const Job& job, const Estimate& model, bool device_ready) {
  const Estimate expected = corrected(job, model);
  const bool device = expected.device < expected.host;
  const auto [quicker, slower] = std::minmax(expected.device, expected.host);
  Similar& seen = similar_[job.kind()];
  if (seen.account.overdrawn()) return false;
  const int host_samples = seen.host_seconds_per_flop.samples;
  const bool timed = std::min(host_samples, seen.device_factor.samples()) >= telling_samples;
  if (timed && long_trials_.takes(expected, model, seen.account)) return true;
  // The host's modelled time is a rough one, so it is also worth timing when it is close.
  const bool doubtful = device ? model.host < 1.5 * expected.device : model.device < expected.host;
  // In doubt, the call stays where the program would have run it, until that is known to be worse.
  if (device && doubtful && host_samples < telling_samples) return false;
  seen.trials.note_leader(device);
  if (!device && !device_ready) return false;
  const bool stalled = doubtful && seen.stalls.suspected(model.host, expected.device);
  const bool little_known = device ? host_samples < telling_samples || stalled
                                   : seen.device_factor.samples() < telling_samples;
  if (!doubtful && !(little_known && slower < model_error * quicker)) return device;
  return device != seen.trials.is_due(quicker, slower, little_known);
}

double Experience::choose_share(const Job& job, const Estimate& model) const {
  const auto found = similar_.find(job.kind());
  if (found != similar_.end() && found->second.futile_shares >= most_futile_shares) {
    const Similar& seen = found->second;
    // A busy moment must not end sharing for good.
    if (seen.calls_without_share < std::int64_t{2} << std::min(seen.futile_shares, 40)) return 0;
  }
  return best_host_share(corrected(job, model));
}

std::optional<double> Experience::seconds_if_sharing_pays(const Job& job,
                                                          const Estimate& model) const {
  const Estimate expected = corrected(job, model);
  const double share = choose_share(job, model);
  const double seconds = expected.device * (1 - share);
  if (share == 0 || seconds >= longest_paying_share * expected.host) return std::nullopt;
  return seconds;
}

void Experience::note_host(const Job& job, double seconds) {
  Similar& seen = similar_[job.kind()];
  seen.stalls.note_host(seconds);
  seen.account.note_host(seconds);
  ++seen.calls_without_share;
  note_host_part(job, 1, seconds);
}

void Experience::note_host_part(const Job& job, double fraction, double seconds) {
  const double flops = job.flops * fraction;
  if (flops <= 0 || seconds <= 0) return;
  similar_[job.kind()].host_seconds_per_flop.add(seconds / flops);
  if (!is_lapack(job.function.routine)) note_host_rate(job.function.precision, flops, seconds);
}

void Experience::note_device(const Job& job, const Estimate& model, double seconds,
                             double host_share, double host_seconds) {
  Similar& seen = similar_[job.kind()];
  seen.calls_without_share = host_share > 0 ? 0 : seen.calls_without_share + 1;
  const Estimate expected = corrected(job, model);
  if (expected.device <= DeviceAccount::brief_seconds)
    seen.account.note_device(seconds, expected.host);
  if (host_share > 0) {
    // The two slow each other down, so the yardstick is the best that is known of either alone.
    const double alone = std::min({model.device, expected.device, model.host, expected.host});
    // The next share will be better balanced, so this one is judged as if it had been.
    const double balanced = 1 / ((1 - host_share) / seconds + host_share / host_seconds);
    const bool futile = balanced > (1 - least_useful_share / 2) * alone;
    seen.futile_shares = futile ? seen.futile_shares + 1 : 0;
    note_host_part(job, host_share, host_seconds);
  }
  seen.device_factor.add(seconds / (model.device * (1 - host_share)));
}

}  // namespace outboard
