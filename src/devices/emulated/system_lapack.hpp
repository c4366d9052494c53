// The system's LAPACK, which does the emulated device's factorizations.
#pragma once

#include <dlfcn.h>

#include <cstring>
#include <string>
#include <tuple>
#include <vector>

#include "call/abi.hpp"
#include "devices/device.hpp"

namespace outboard::emulated {

class SystemLapack {
 public:
  SystemLapack() {
    // It must find its own BLAS, whatever the program has. Sanitizers forbid asking for that.
    const bool sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") != nullptr;
    const int scope = sanitized ? RTLD_LOCAL : RTLD_DEEPBIND;
    library_ = dlopen("liblapack.so.3", RTLD_NOW | scope);
    if (library_ == nullptr) {
      throw Declined(Reason::unsupported,
                     std::string(dlerror()) + "; install liblapack3 for the emulated device");
    }
  }

  // Calls the routine for this precision. A matrix stands for its address and its stride, other
  // values are passed by address, and `info` is added. True if that is zero.
  template <typename... Arguments>
  bool call(Precision precision, const std::string& name, Arguments... arguments) const {
    const std::string symbol = "sdcz"[static_cast<std::size_t>(precision)] + name + '_';
    void* function = dlsym(library_, symbol.c_str());
    std::int32_t info = 0;
    std::apply([&](auto... addresses) { call_fortran(function, addresses..., &info); },
               std::tuple_cat(addresses_of(arguments)...));
    if (info < 0) throw DeviceError("emulated device: a bad argument to " + symbol);
    return info == 0;
  }

  struct Extra {
    std::int64_t reals = 0;  // the length of the rwork that a complex form takes
  };

  // The same, with the workspaces before `info`.
  template <typename... Arguments>
  bool call_with_work(Precision precision, const std::string& name, Extra extra,
                      Arguments... arguments) const {
    std::vector<double> reals(is_complex(precision) ? extra.reals : 0);
    std::vector<std::complex<double>> work(1);
    const auto with = [&](std::int64_t length) {
      return reals.empty() ? call(precision, name, arguments..., work.data(), length)
                           : call(precision, name, arguments..., work.data(), length, reals.data());
    };
    with(-1);
    float single = 0;
    std::memcpy(&single, work.data(), sizeof single);
    work.resize(static_cast<std::size_t>((is_single(precision) ? single : work[0].real()) * 1.01) +
                1);
    return with(std::ssize(work));
  }

 private:
  static auto addresses_of(const Matrix& matrix) { return std::tuple(matrix.data, &matrix.stride); }
  template <typename T>
  static auto addresses_of(const T& value) {
    if constexpr (std::is_pointer_v<T>) {
      return std::tuple(value);
    } else {
      return std::tuple(&value);
    }
  }

  void* library_;
};

}  // namespace outboard::emulated
