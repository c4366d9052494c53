#include "report.hpp"

#include <charconv>
#include <cstdio>
#include <string>

#include "cards.hpp"
#include "system/shield.hpp"
#include "variables.hpp"

namespace outboard::mkl_ao {
namespace {

// Not printf, whose decimal point follows the program's locale.
std::string with_decimals(double number, int decimals) {
  std::array<char, 64> text{};
  std::to_chars(text.data(), &text.back(), number, std::chars_format::fixed, decimals);
  return text.data();
}

std::string line(const std::string& card, const std::string& label, const std::string& value) {
  return "[MKL] [MIC " + card + "] [AO " + label + "]\t" + value + '\n';
}

// Summed over the products of a batch.
std::vector<DevicePart> parts_by_card(const CallRecord& record) {
  double all_shares = 0;
  for (const DevicePart& part : record.parts) all_shares += part.share;
  std::vector<DevicePart> sums;
  for (const int device : card_devices()) {
    DevicePart& sum = sums.emplace_back(DevicePart{.share = 0});
    for (const DevicePart& part : record.parts) {
      if (part.device != static_cast<std::size_t>(device)) continue;
      if (part.share > 0) sum.share += part.share / all_shares * (1 - record.host_share);
      sum.seconds += part.seconds;
      sum.traffic += part.traffic;
    }
  }
  return sums;
}

}  // namespace

void print_report(const CallRecord& record) {
  const Shield shield;
  std::string name = record.function.name().data();
  for (char& letter : name) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  std::string shares = with_decimals(record.host_share, 2);
  std::string details;
  const std::vector<DevicePart> parts = parts_by_card(record);
  for (std::size_t number = 0; number < parts.size(); ++number) {
    const DevicePart& part = parts[number];
    const std::string card = std::to_string(number / 10) + std::to_string(number % 10);
    const auto add = [&](const char* label, const std::string& value, const char* unit) {
      details += line(card, name + label, value + unit);
    };
    shares += ' ' + with_decimals(part.share, 2);
    add(" CPU Time", with_decimals(record.seconds, 6), " seconds");
    add(" MIC Time", with_decimals(part.seconds, 6), " seconds");
    if (variables().report_level == 1) continue;
    add(" CPU->MIC Data", std::to_string(part.traffic.to_device), " bytes");
    add(" MIC->CPU Data", std::to_string(part.traffic.from_device), " bytes");
  }
  // In one piece, so that the reports of several threads do not mingle.
  const std::string text =
      line("--", "Function", name) + line("--", name + " Workdivision", shares) + details;
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace outboard::mkl_ao
