#include "variables.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "outboard/mkl_ao.h"
#include "settings/values.hpp"
#include "system/rank.hpp"
#include "system/shield.hpp"

namespace outboard::mkl_ao {
namespace {

// One that is empty counts as unset, unless `may_be_empty`.
template <typename Value, typename Parse>
void read_variable(const std::string& name, Value& value, Parse parse, bool may_be_empty = false) {
  const char* text = std::getenv(name.c_str());
  if (text == nullptr || (normalised(text).empty() && !may_be_empty)) return;
  try {
    value = parse(normalised(text));
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "outboard: %s '%s': %s; using the default\n", name.c_str(), text,
                 error.what());
  }
}

// Nothing unless all of the items between commas are integers.
std::optional<std::vector<std::int64_t>> integers_in(std::string_view text) {
  std::vector<std::int64_t> numbers;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const std::string item = normalised(text.substr(begin, end - begin));
    const char* last = item.data() + item.size();
    const auto [stop, error] = std::from_chars(item.data(), last, numbers.emplace_back());
    if (error != std::errc{} || stop != last) return std::nullopt;
    begin = end + 1;
  }
  return numbers;
}

std::vector<int> parse_device_list(std::string_view text) {
  const auto numbers = integers_in(text);
  if (!numbers) throw std::invalid_argument("expected card numbers with commas, such as 0,1");
  std::vector<int> devices;
  for (const std::int64_t number : *numbers) {
    const bool possible = number >= 0 && number < static_cast<std::int64_t>(most_devices);
    if (possible && std::ranges::count(devices, number) == 0)
      devices.push_back(static_cast<int>(number));
  }
  return devices;
}

Threshold parse_threshold(std::string_view text) {
  const auto sizes = integers_in(text);
  if (!sizes || sizes->size() != 3 || std::ranges::min(*sizes) < 0)
    throw std::invalid_argument("expected m,n,k, such as 2048,2048,256");
  return {(*sizes)[0], (*sizes)[1], (*sizes)[2]};
}

int parse_report_level(std::string_view text) {
  if (text.size() == 1 && text[0] >= '0' && text[0] <= '3') return text[0] - '0';
  throw std::invalid_argument("expected 0, 1, 2 or 3");
}

bool is_sentinel(std::string_view text) {
  return text == "-1" || text == "-1.0" || text == "auto";
}

std::optional<double> parse_share(std::string_view text) {
  if (is_sentinel(text) || text == "mic_auto_workdivision" || text == "mkl_mic_auto_workdivision")
    return std::nullopt;
  return parse_fraction(text);
}

double parse_resource_limit(std::string_view text) {
  return is_sentinel(text) || text == "mkl_mpi_ppn" || text == "mpi_ppn" ? MKL_MPI_PPN
                                                                         : parse_fraction(text);
}

std::int64_t parse_memory(const std::string& text) {
  const bool bare = text.back() >= '0' && text.back() <= '9';
  const std::int64_t bytes = parse_bytes(bare ? text + 'k' : text);
  if (bytes < 1024) throw std::invalid_argument("expected at least 1K");
  return bytes;
}

int parse_positive_count(std::string_view text) {
  return static_cast<int>(parse_count(text, INT_MAX));
}

// `infix` is empty for all cards, or like "0_". The later of two names wins.
void read_card(const std::string& infix, CardRequest& card) {
  read_variable("MKL_MIC_" + infix + "MAX_MEMORY", card.memory, parse_memory);
  read_variable("MIC_" + infix + "OMP_NUM_THREADS", card.threads, parse_positive_count);
  read_variable("MKL_MIC_" + infix + "OMP_NUM_THREADS", card.threads, parse_positive_count);
}

Requests read_requests() {
  Requests requests;
  read_variable("MKL_HOST_WORKDIVISION", requests.host_share, parse_share);
  read_variable("MKL_MIC_WORKDIVISION", requests.joint_share, parse_share);
  read_variable("MKL_MIC_RESOURCE_LIMIT", requests.resource_limit, parse_resource_limit);
  CardRequest every_card;
  read_card("", every_card);
  for (std::size_t number = 0; number < requests.cards.size(); ++number) {
    const std::string infix = std::to_string(number) + '_';
    CardRequest& card = requests.cards[number] = every_card;
    read_card(infix, card);
    read_variable("MKL_MIC" + infix + "WORKDIVISION", card.share, parse_share);
    read_variable("MKL_MIC_" + infix + "WORKDIVISION", card.share, parse_share);
  }
  return requests;
}

Variables read_variables() {
  const Shield shield;
  Variables all;
  read_variable("MKL_MIC_ENABLE", all.enabled, parse_switch);
  read_variable("MKL_MIC_DISABLE_HOST_FALLBACK", all.forbids_fallback, parse_switch);
  read_variable("MKL_MIC_REGISTER_MEMORY", all.registers_memory, parse_switch);
  read_variable("LAPACKE_NANCHECK", all.checks_nan, parse_switch);
  read_variable("OFFLOAD_REPORT", all.report_level, parse_report_level);
  read_variable("OFFLOAD_DEVICES", all.listed_devices, parse_device_list, true);
  all.ranks_on_node = rank_from_environment().value_or(Rank{}).local_count;
  read_variable("MKL_MPI_PPN", all.ranks_on_node, parse_positive_count);
  for (std::size_t index = 0; index < precisions.size(); ++index) {
    read_variable(std::string("MKL_MIC_THRESHOLDS_") + "SDCZ"[index] + "GEMM",
                  all.thresholds[index], parse_threshold);
  }
  all.requests = read_requests();
  return all;
}

}  // namespace

const Variables& variables() {
  // Never destroyed: calls may come from atexit handlers.
  static const auto* const all = new Variables(read_variables());
  return *all;
}

}  // namespace outboard::mkl_ao
