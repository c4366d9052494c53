#include "limits.hpp"

#include <algorithm>
#include <climits>
#include <mutex>
#include <span>
#include <utility>

#include "cards.hpp"
#include "outboard/mkl_ao.h"
#include "outboard/outboard.h"
#include "settings/settings.hpp"
#include "system/shield.hpp"
#include "variables.hpp"

namespace outboard::mkl_ao {
namespace {

// Outboard has no joint share. Its automatic devices take what the others leave, so it is enough to
// fix the host's. Where every card has a share of its own, the joint one has no say.
Requests without_joint_share(Requests requests, std::size_t card_count) {
  const std::span cards = std::span(requests.cards).first(card_count);
  const auto is_automatic = [](const CardRequest& card) { return !card.share; };
  if (!requests.joint_share || std::ranges::none_of(cards, is_automatic)) return requests;
  double fixed = 0;
  for (const CardRequest& card : cards) fixed += card.share.value_or(0);
  const double joint = std::max(*requests.joint_share, fixed);
  const double host = requests.host_share.value_or(std::max(0.0, 1 - joint));
  requests.host_share = joint == 0 ? 1 : host / (host + joint);
  for (CardRequest& card : cards) {
    if (card.share && joint > 0) *card.share /= host + joint;
  }
  return requests;
}

std::int64_t memory_within(double resource_limit, int device) {
  outboard_device_info info{};
  if (resource_limit == 0 || outboard_describe_device(device, &info) != OUTBOARD_SUCCESS)
    return OUTBOARD_NO_CAP;
  const double fraction =
      resource_limit == MKL_MPI_PPN ? 1.0 / variables().ranks_on_node : resource_limit;
  return std::max(static_cast<std::int64_t>(fraction * static_cast<double>(info.total_memory)),
                  least_memory_cap);
}

// Only changes are passed on, so what the program leaves alone keeps Outboard's own setting.
class Limits {
 public:
  Limits() {
    shares_.fill(OUTBOARD_AUTO_SHARE);
    caps_.fill(OUTBOARD_NO_CAP);
  }

  std::mutex mutex;
  Requests requests = variables().requests;

  void enforce(const std::vector<int>& cards) {
    divide_work(cards);
    for (std::size_t card = 0; card < cards.size(); ++card)
      cap_memory(cards[card], requests.cards[card]);
    cap_threads(cards.size());
  }

 private:
  void divide_work(const std::vector<int>& cards) {
    const Requests divided = without_joint_share(requests, cards.size());
    const auto set = [](int party, double& known, double share) {
      if (std::exchange(known, share) != share) outboard_set_work_division(party, share);
    };
    for (int device = 0, count = device_count(); device < count; ++device) {
      const auto card = std::ranges::find(cards, device);
      set(device, shares_[device],
          card == cards.end()
              ? 0
              : divided.cards[card - cards.begin()].share.value_or(OUTBOARD_AUTO_SHARE));
    }
    set(OUTBOARD_HOST, host_share_, divided.host_share.value_or(OUTBOARD_AUTO_SHARE));
  }

  void cap_memory(int device, const CardRequest& card) {
    const std::int64_t cap = std::min(card.memory.value_or(OUTBOARD_NO_CAP),
                                      memory_within(requests.resource_limit, device));
    if (cap == caps_[device]) return;
    if (caps_[device] == OUTBOARD_NO_CAP) outboard_get_memory_cap(device, &own_caps_[device]);
    caps_[device] = cap;
    outboard_set_memory_cap(device, std::max(std::min(cap, own_caps_[device]), least_memory_cap));
  }

  // A count that was meant for a coprocessor, such as 240, must not add threads on the host.
  void cap_threads(std::size_t card_count) {
    int cap = requests.host_threads.value_or(INT_MAX);
    for (const CardRequest& card : std::span(requests.cards).first(card_count))
      cap = std::min(cap, card.threads.value_or(INT_MAX));
    if (std::exchange(thread_cap_, cap) == cap) return;
    if (own_threads_ == 0) outboard_get_host_threads(&own_threads_);
    outboard_set_host_threads(std::min(cap, own_threads_));
  }

  double host_share_ = OUTBOARD_AUTO_SHARE;
  std::array<double, most_devices> shares_{};
  std::array<std::int64_t, most_devices> caps_{};
  int thread_cap_ = INT_MAX;
  // Outboard's settings from before the first cap, which no request may exceed.
  std::array<std::int64_t, most_devices> own_caps_{};
  int own_threads_ = 0;
};

// Never destroyed: calls may come from atexit handlers. The engine registered its handlers earlier,
// so a fork takes this lock before the engine's, as we do.
Limits& limits() {
  static Limits* const instance = [] {
    auto* made = new Limits;
    const auto unlock = [] { limits().mutex.unlock(); };
    pthread_atfork([] { limits().mutex.lock(); }, unlock, unlock);
    return made;
  }();
  return *instance;
}

}  // namespace

Requests current_requests() {
  const std::lock_guard lock(limits().mutex);
  return limits().requests;
}

void change_requests(const std::function<void(Requests&)>& edit) {
  const Shield shield;
  const std::vector<int> cards = card_devices();
  std::unique_lock lock(limits().mutex);
  edit(limits().requests);
  if (limits().requests.resource_limit != 0) {
    // A start takes the loader's lock, which a thread that waits for ours may hold.
    lock.unlock();
    for (const int device : cards) outboard_start_device(device);
    lock.lock();
  }
  limits().enforce(cards);
}

}  // namespace outboard::mkl_ao
