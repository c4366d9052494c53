#include "status.hpp"

#include <array>
#include <cstdio>
#include <new>

namespace outboard::cula {
namespace {

// It has no destructor, since calls may come from atexit handlers.
struct Outcome {
  culaStatus status = culaNoError;
  culaInfo info = 0;
  std::array<char, 512> detail{};
};

thread_local Outcome latest;

struct Wording {
  const char* name;
  const char* text;
};

// By value of culaStatus.
constexpr auto wordings = std::to_array<Wording>({
    {"culaNoError", "No error"},
    {"culaNotInitialized", "CULA has not been initialized"},
    {"culaNoHardware", "No device is available"},
    {"culaInsufficientRuntime", "A library that the call needs is missing"},
    {"culaInsufficientComputeCapability", "The device does not support the operation"},
    {"culaInsufficientMemory", "There is not enough memory"},
    {"culaFeatureNotImplemented", "The feature is not implemented"},
    {"culaArgumentError", "Invalid argument"},
    {"culaDataError", "Data error"},
    {"culaBlasError", "BLAS error"},
    {"culaRuntimeError", "Runtime error"},
    {"culaBadStorageFormat", "Invalid storage format"},
    {"culaInvalidReferenceHandle", "Invalid reference handle"},
    {"culaUnspecifiedError", "Internal error"},
});

bool is_known(culaStatus status) {
  return static_cast<unsigned>(status) < wordings.size();
}

Wording wording_of(culaStatus status) {
  return is_known(status) ? wordings[status] : Wording{"unknown", "Unknown status"};
}

culaStatus record(const char* function, culaStatus status, culaInfo info, const char* message) {
  latest.status = status;
  latest.info = info;
  std::snprintf(latest.detail.data(), latest.detail.size(), " in %s: %s", function, message);
  return status;
}

}  // namespace

void check(outboard_status status) {
  if (status == OUTBOARD_SUCCESS) return;
  const char* message = outboard_error_message();
  switch (status) {
    case OUTBOARD_BAD_ARGUMENT: throw Failure(culaArgumentError, message, outboard_error_info());
    case OUTBOARD_DATA_ERROR: throw Failure(culaDataError, message, outboard_error_info());
    case OUTBOARD_NO_DEVICE: throw Failure(culaNoHardware, message);
    case OUTBOARD_OUT_OF_MEMORY: throw Failure(culaInsufficientMemory, message);
    case OUTBOARD_DEVICE_FAILED: throw Failure(culaRuntimeError, message);
    case OUTBOARD_NO_HOST_LIBRARY: throw Failure(culaInsufficientRuntime, message);
    default: throw Failure(culaUnspecifiedError, message);
  }
}

culaStatus recorded(const char* function, Work work) {
  try {
    work();
  } catch (const Failure& failure) {
    return record(function, failure.status, failure.info, failure.what());
  } catch (const std::bad_alloc&) {
    return record(function, culaInsufficientMemory, 0, "the host's memory is used up");
  } catch (const std::exception& error) {
    return record(function, culaUnspecifiedError, 0, error.what());
  }
  latest.status = culaNoError;
  latest.info = 0;
  latest.detail[0] = '\0';
  return culaNoError;
}

culaStatus absent_argument(const char* function, int position) {
  return record(function, culaArgumentError, position, "its address is null");
}

}  // namespace outboard::cula

using namespace outboard::cula;

culaStatus culaGetLastStatus() {
  return latest.status;
}

culaInfo culaGetErrorInfo() {
  return latest.info;
}

const char* culaGetStatusString(culaStatus status) {
  return wording_of(status).text;
}

const char* culaGetStatusAsString(culaStatus status) {
  return wording_of(status).name;
}

// It records nothing, so that describing an error leaves the error to be read.
culaStatus culaGetErrorInfoString(culaStatus status, culaInfo info, char* buf, int bufsize) {
  if (buf == nullptr || bufsize < 1) return culaArgumentError;
  const char* text = wording_of(status).text;
  const char* detail = status == latest.status && info == latest.info ? latest.detail.data() : "";
  if (status == culaArgumentError) {
    std::snprintf(buf, bufsize, "%s %d%s", text, info, detail);
  } else if (info != 0) {
    std::snprintf(buf, bufsize, "%s (%d)%s", text, info, detail);
  } else {
    std::snprintf(buf, bufsize, "%s%s", text, detail);
  }
  return is_known(status) ? culaNoError : culaArgumentError;
}
