// Puts the library behind Fortran's names, so that Netlib's testers call it when this is preloaded.
// ADAPTER_MEMORY says where it puts their arrays: host, resident, or mixed, which takes each kind
// in turn. With ADAPTER_LAPACK it takes their LAPACK calls, and otherwise their BLAS calls.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <vector>

#include "call/abi.hpp"
#include "outboard/outboard.h"

namespace outboard::adapter {

class Adapted {
 public:
  Adapted(std::size_t function, std::initializer_list<const void*> arguments);
  ~Adapted();

  // Whether Netlib's own library is to make the call: one that is not under test, is made by the
  // host's LAPACK or an emulated device, or is about a workspace.
  bool passes() const { return passes_; }
  template <typename Result>
  Result pass() const {
    return call_raw<Result>(next_, raw_);
  }

  template <typename T>
  T value(int position) const {
    return *static_cast<const T*>(raw_.arguments[position]);
  }
  template <typename Pointer>
  Pointer array(int position) const {
    return static_cast<Pointer>(const_cast<void*>(raw_.arguments[position]));
  }

  // Brings every array back, and reports the status as Fortran does.
  void finish(outboard_status status);

 private:
  struct Moved {
    void* original;
    void* copy;
    std::int64_t bytes;
  };

  void move(int position, std::int64_t bytes);

  RawCall raw_;
  void* next_;
  bool passes_;
  std::vector<Moved> moved_;
};

}  // namespace outboard::adapter
