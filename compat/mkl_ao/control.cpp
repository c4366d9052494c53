// The MKL_MIC_ functions.
#include <algorithm>
#include <climits>
#include <cstring>
#include <stdexcept>

#include "cards.hpp"
#include "limits.hpp"
#include "outboard/mkl_ao.h"
#include "outboard/outboard.h"
#include "overseer.hpp"
#include "switches.hpp"
#include "system/shield.hpp"

namespace outboard::mkl_ao {
namespace {

constexpr int failure = -1;
constexpr int cards_together = -1;

// The interface has no way to give a cause.
void require(bool condition) {
  if (!condition) throw std::exception();
}

template <typename Body>
int guarded(Body body) noexcept {
  const Shield shield;
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return 0;
    } else {
      return body();
    }
  } catch (const std::exception&) {
    return failure;
  }
}

// The host, one card, or the cards together.
struct Target {
  bool host = false;
  bool joint = false;
  std::vector<int> cards;
  std::vector<int> devices;

  // By reference, since C may pass a value that the enumeration cannot have in C++.
  Target(const MKL_MIC_TARGET_TYPE& given_type, int number) {
    int type = 0;
    std::memcpy(&type, &given_type, sizeof type);
    host = type == MKL_TARGET_HOST;
    if (host) {
      devices = {OUTBOARD_HOST};
      return;
    }
    require(type == MKL_TARGET_MIC && number >= cards_together);
    const std::vector<int> all = card_devices();
    const int count = static_cast<int>(all.size());
    require(count > 0);
    joint = number == cards_together;
    for (int card = 0; card < count; ++card) {
      if (!joint && card != number % count) continue;
      cards.push_back(card);
      devices.push_back(all[card]);
    }
  }
};

// Both sentinels are -1.
bool is_fraction_or_sentinel(double value) {
  return value == -1 || (value >= 0 && value <= 1);
}

void set_share(const Target& target, double value) {
  require(is_fraction_or_sentinel(value));
  const auto share = value == MKL_MIC_AUTO_WORKDIVISION ? std::nullopt : std::optional(value);
  change_requests([&](Requests& requests) {
    if (target.host) requests.host_share = share;
    if (target.joint) requests.joint_share = share;
    for (const int card : target.cards)
      requests.cards[card].share = target.joint ? std::nullopt : share;
  });
}

std::optional<double> requested_share(const Target& target) {
  const Requests requests = current_requests();
  if (target.host) return requests.host_share;
  double sum = 0;
  for (const int card : target.cards) {
    const std::optional<double> share = requests.cards[card].share;
    if (!share) return target.joint || card_devices().size() == 1 ? requests.joint_share : share;
    sum += *share;
  }
  return sum;
}

// Amounts are summed, and the clock is the slowest.
outboard_device_info description_of(const Target& target) {
  outboard_device_info sum{};
  sum.megahertz = INT_MAX;
  for (const int device : target.devices) {
    outboard_device_info info{};
    require(outboard_describe_device(device, &info) == OUTBOARD_SUCCESS);
    sum.total_memory += info.total_memory;
    sum.free_memory += info.free_memory;
    sum.cores += info.cores;
    sum.threads += info.threads;
    sum.megahertz = std::min(sum.megahertz, info.megahertz);
  }
  return sum;
}

int as_kilobytes(std::int64_t bytes) {
  return static_cast<int>(std::min<std::int64_t>(bytes / 1024, INT_MAX));
}

}  // namespace
}  // namespace outboard::mkl_ao

namespace ao = outboard::mkl_ao;

// It is on even without a card, so that a call's status tells of the fallback.
int MKL_MIC_Enable() {
  return ao::guarded([] {
    ao::switches().enabled = true;
    ao::require(!ao::card_devices().empty());
  });
}

int MKL_MIC_Disable() {
  return ao::guarded([] { ao::switches().enabled = false; });
}

int MKL_MIC_Get_Device_Count() {
  return ao::guarded([] { return static_cast<int>(ao::card_devices().size()); });
}

int MKL_MIC_Set_Workdivision(MKL_MIC_TARGET_TYPE target_type, int target_number, double share) {
  return ao::guarded([&] { ao::set_share({target_type, target_number}, share); });
}

int MKL_MIC_Get_Workdivision(MKL_MIC_TARGET_TYPE target_type, int target_number, double* share) {
  return ao::guarded([&] {
    ao::require(share != nullptr);
    *share = ao::requested_share({target_type, target_number}).value_or(MKL_MIC_AUTO_WORKDIVISION);
  });
}

int MKL_MIC_Set_Max_Memory(MKL_MIC_TARGET_TYPE target_type, int target_number, size_t kilobytes) {
  return ao::guarded([&] {
    const ao::Target target(target_type, target_number);
    ao::require(!target.host && kilobytes > 0);
    const std::int64_t bytes = kilobytes > OUTBOARD_NO_CAP / 1024
                                   ? OUTBOARD_NO_CAP
                                   : static_cast<std::int64_t>(kilobytes) * 1024;
    ao::change_requests([&](ao::Requests& requests) {
      for (const int card : target.cards) requests.cards[card].memory = bytes;
    });
  });
}

int MKL_MIC_Free_Memory(MKL_MIC_TARGET_TYPE target_type, int target_number) {
  return ao::guarded([&] {
    const ao::Target target(target_type, target_number);
    for (const int device : target.devices)
      ao::require(outboard_free_cached_memory(device) == OUTBOARD_SUCCESS);
  });
}

int MKL_MIC_Set_Device_Num_Threads(MKL_MIC_TARGET_TYPE target_type, int target_number,
                                   int threads) {
  return ao::guarded([&] {
    const ao::Target target(target_type, target_number);
    ao::require(threads > 0);
    ao::change_requests([&](ao::Requests& requests) {
      if (target.host) requests.host_threads = threads;
      for (const int card : target.cards) requests.cards[card].threads = threads;
    });
  });
}

int MKL_MIC_Set_Resource_Limit(double fraction) {
  return ao::guarded([&] {
    ao::require(ao::is_fraction_or_sentinel(fraction));
    ao::change_requests([&](ao::Requests& requests) { requests.resource_limit = fraction; });
  });
}

int MKL_MIC_Get_Resource_Limit(double* fraction) {
  return ao::guarded([&] {
    ao::require(fraction != nullptr);
    *fraction = ao::current_requests().resource_limit;
  });
}

int MKL_MIC_Get_Meminfo(MKL_MIC_TARGET_TYPE target_type, int target_number, int* total_kilobytes,
                        int* free_kilobytes) {
  return ao::guarded([&] {
    ao::require(total_kilobytes != nullptr && free_kilobytes != nullptr);
    const outboard_device_info info = ao::description_of({target_type, target_number});
    *total_kilobytes = ao::as_kilobytes(info.total_memory);
    *free_kilobytes = ao::as_kilobytes(info.free_memory);
  });
}

int MKL_MIC_Get_Cpuinfo(MKL_MIC_TARGET_TYPE target_type, int target_number, int* cores,
                        int* threads, double* hertz) {
  return ao::guarded([&] {
    ao::require(cores != nullptr && threads != nullptr && hertz != nullptr);
    const outboard_device_info info = ao::description_of({target_type, target_number});
    *cores = info.cores;
    *threads = info.threads;
    *hertz = info.megahertz * 1e6;
  });
}

int MKL_MIC_Set_Offload_Report(int enabled) {
  return ao::guarded([&] {
    ao::require(enabled >= 0);
    return ao::switches().reports.exchange(enabled != 0) ? 1 : 0;
  });
}

int MKL_MIC_Set_Flags(int flags) {
  return ao::guarded([&] {
    ao::require(flags == MKL_MIC_DEFAULT_FLAGS || flags == MKL_MIC_DISABLE_HOST_FALLBACK);
    return ao::switches().forbids_fallback.exchange(flags == MKL_MIC_DISABLE_HOST_FALLBACK)
               ? MKL_MIC_DISABLE_HOST_FALLBACK
               : MKL_MIC_DEFAULT_FLAGS;
  });
}

int MKL_MIC_Get_Flags() {
  return ao::guarded([] {
    return ao::switches().forbids_fallback ? MKL_MIC_DISABLE_HOST_FALLBACK : MKL_MIC_DEFAULT_FLAGS;
  });
}

int MKL_MIC_Get_Status() {
  return ao::thread_status();
}

void MKL_MIC_Clear_Status() {
  ao::thread_status() = MKL_MIC_SUCCESS;
}

void mkl_mic_register_memory(int enable) {
  ao::guarded([&] { ao::switches().registers_memory = enable != MKL_MIC_REGISTRATION_DISABLE; });
}
