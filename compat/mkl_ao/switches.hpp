// What a program turns on and off. Each starts from its variable.
#pragma once

#include <atomic>

#include "variables.hpp"

namespace outboard::mkl_ao {

struct Switches {
  std::atomic<bool> enabled = variables().enabled;
  std::atomic<bool> forbids_fallback = variables().forbids_fallback;
  std::atomic<bool> registers_memory = variables().registers_memory;
  std::atomic<bool> reports = variables().report_level > 0;
};

inline Switches& switches() {
  static Switches instance;
  return instance;
}

}  // namespace outboard::mkl_ao
