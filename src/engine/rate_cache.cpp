#include "engine/rate_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>

#include "system/variables.hpp"

namespace outboard {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FlopRates, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceRates, start_seconds, latency_seconds, upload, download,
                                   flops)

std::filesystem::path cache_path(const std::string& kind, const std::string& identity) {
  const char* home = std::getenv("HOME");
  std::filesystem::path folder = variable_text("XDG_CACHE_HOME");
  if (folder.empty() && home != nullptr) folder = std::filesystem::path(home) / ".cache";
  if (identity.empty() || !folder.is_absolute()) return {};
  return folder / "outboard" / fmt::format("{}-{:016x}", kind, std::hash<std::string>{}(identity));
}

namespace {

constexpr std::time_t poor_rates_last_seconds = 3600;

struct RateRecord {
  DeviceRates rates;
  // Of each precision. The link is measured along with any of them.
  std::array<std::time_t, precisions.size()> measured_at{};
};

std::filesystem::path file_for(const std::string& identity) {
  std::filesystem::path path = cache_path("rates", identity);
  return path.empty() ? path : path.concat(".json");
}

void take_better_link(DeviceRates& rates, const DeviceRates& other) {
  rates.latency_seconds = std::min(rates.latency_seconds, other.latency_seconds);
  rates.upload = std::max(rates.upload, other.upload);
  rates.download = std::max(rates.download, other.download);
}

void take_better_rates(RateRecord& record, const DeviceRates& measured, std::time_t now) {
  take_better_link(record.rates, measured);
  for (const Precision precision : precisions) {
    if (measured.flops[precision] == 0) continue;
    double& flops = record.rates.flops[precision];
    flops = std::max(flops, measured.flops[precision]);
    record.measured_at[static_cast<std::size_t>(precision)] = now;
  }
}

std::optional<RateRecord> recall(const std::string& identity) noexcept {
  try {
    std::ifstream file(file_for(identity));
    if (!file) return std::nullopt;
    const auto stored = nlohmann::json::parse(file);
    RateRecord record{stored.get<DeviceRates>()};
    if (std::min(record.rates.upload, record.rates.download) <= 0) return std::nullopt;
    // Files from earlier releases have no times.
    record.measured_at = stored.value("measured_at", record.measured_at);
    return record;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void store(const std::string& identity, const RateRecord& record) noexcept {
  try {
    const std::filesystem::path path = file_for(identity);
    if (path.empty()) return;
    std::filesystem::create_directories(path.parent_path());
    nlohmann::json stored = record.rates;
    stored["measured_at"] = record.measured_at;
    const std::string draft = fmt::format("{}.{}", path.string(), getpid());
    std::ofstream(draft) << stored;
    std::filesystem::rename(draft, path);
  } catch (const std::exception&) {
    // The home folder may be missing or read-only.
  }
}

}  // namespace

DeviceRates expected_rates(const std::string& identity, const DeviceRates& assumed,
                           std::time_t now) noexcept {
  auto [rates, measured_at] = recall(identity).value_or(RateRecord{assumed});
  // Machines that share a home folder may disagree about the time.
  const auto expired = [&](std::time_t then) {
    return then < now - poor_rates_last_seconds || then > now + poor_rates_last_seconds;
  };
  if (std::ranges::all_of(measured_at, expired)) take_better_link(rates, assumed);
  for (const Precision precision : precisions) {
    double& flops = rates.flops[precision];
    const bool stands = flops == lacking_precision ||
                        (flops > 0 && !expired(measured_at[static_cast<std::size_t>(precision)]));
    if (!stands) flops = std::max(flops, assumed.flops[precision]);
  }
  // A start may have been cut short by a context that the program already had, or drawn out by a
  // cold disk.
  rates.start_seconds =
      std::clamp(rates.start_seconds, assumed.start_seconds / 2, assumed.start_seconds * 4);
  return rates;
}

DeviceRates remember_rates(const std::string& identity, const DeviceRates& rates,
                           std::time_t now) noexcept {
  RateRecord record = recall(identity).value_or(RateRecord{rates});
  record.rates.start_seconds = (record.rates.start_seconds + rates.start_seconds) / 2;
  take_better_rates(record, rates, now);
  store(identity, record);
  return record.rates;
}

void renew_rates(const std::string& identity, const DeviceRates& rates, std::time_t now) noexcept {
  std::optional<RateRecord> record = recall(identity);
  if (!record) return;
  take_better_rates(*record, rates, now);
  store(identity, *record);
}

}  // namespace outboard
