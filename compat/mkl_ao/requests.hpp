// The shares and limits that a program has asked for, by variable or by call.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "settings/device_choice.hpp"

namespace outboard::mkl_ao {

// What is missing is automatic, or unlimited.
struct CardRequest {
  std::optional<double> share;
  std::optional<std::int64_t> memory;  // bytes
  std::optional<int> threads;

  bool operator==(const CardRequest&) const = default;
};

struct Requests {
  std::optional<double> host_share;
  std::optional<double> joint_share;  // of the cards together
  std::optional<int> host_threads;
  double resource_limit = 0;  // none at 0; may be MKL_MPI_PPN
  std::array<CardRequest, most_devices> cards{};

  bool operator==(const Requests&) const = default;
};

}  // namespace outboard::mkl_ao
