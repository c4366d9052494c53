#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace outboard {

// Why a call stayed on the host.
enum class Reason : std::uint8_t {
  too_small,
  host_faster,
  start_not_repaid,
  device_busy,
  offload_off,
  host_share,
  no_device,
  device_full,
  device_failed,
  forked,
  empty,
  invalid,
  overlap,
  unknown_width,
  rounding,
  unsupported,
  small_workspace,
  not_finite,
  nearly_singular,
  extreme_scale,
  not_converged,
  no_device_form,
  what_if,
  vectors,
};

struct ReasonText {
  std::string_view name;
  std::string_view meaning;
};

inline constexpr auto reason_texts = std::to_array<ReasonText>({
    {"too small", "no device could finish the call sooner than the host"},
    {"host is faster", "the device, with its transfers, was expected to take longer"},
    {"start-up not repaid", "the program had not yet done enough to repay starting the device"},
    {"device busy", "the host could finish before the device was through with other threads"},
    {"offload is off", "--offload is never, or the program has turned it off"},
    {"host share", "--host-share is 1, or the work division leaves the devices nothing"},
    {"no device", "none could be used; see `outboard doctor`"},
    {"device full", "too little of its memory was free, or allowed by --max-memory"},
    {"device failed", "the host finished the call"},
    {"forked child", "a process forked after the device started cannot use it"},
    {"empty", "a dimension was zero"},
    {"invalid argument", "passed on, so that the program's own library reports it"},
    {"operands overlap", "the output shares memory with an input"},
    {"integer width unknown",
     "the library has no isamax or ilaver to tell 32-bit from 64-bit integers by"},
    {"directed rounding", "the caller had set a rounding mode, which devices do not follow"},
    {"unsupported", "the device has no routine for these options or sizes"},
    {"small workspace", "less than LAPACK documents; passed on for the program's library to judge"},
    {"not finite", "the input held NaN or infinity, so the host gave its own verdict"},
    {"nearly singular", "singular, indefinite or within rounding of it; the host gave the verdict"},
    {"extreme scale", "numbers came too close to overflow or underflow"},
    {"not converged", "the device's iteration failed, and the host made the call"},
    {"no device form", "Outboard has no sound way to run this routine on a device"},
    {"what-if", "timed on the host, for the estimate"},
    {"level 1 or 2", "moving the operands would take longer than the call"},
});

}  // namespace outboard
