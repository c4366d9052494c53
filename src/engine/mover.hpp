#pragma once

#include "engine/pipeline.hpp"

namespace outboard {

// Moves whole matrices through the pipeline, and returns when they have arrived. Throws
// DeviceError.
class Mover {
 public:
  // After an upload, the workers page in `fresh_output` while the device computes.
  Mover(Device& device, Queues& queues, Stager& stager, const Matrix& fresh_output,
        Traffic& traffic)
      : device_(device),
        queues_(queues),
        stager_(stager),
        fresh_output_(fresh_output),
        traffic_(traffic) {}
  ~Mover() {
    if (used_) stager_.end();
  }
  Mover(const Mover&) = delete;
  Mover& operator=(const Mover&) = delete;

  // The elements around a triangle may be overwritten on the device, but never on the host.
  void upload(const Matrix& device, const Matrix& host, Part part);
  // Sets `written` if anything reached the host, also when it throws.
  void download(const Matrix& host, const Matrix& device, Part part, bool& written);
  void note_download(std::int64_t bytes) { traffic_.from_device += bytes; }

 private:
  void run(const Schedule& schedule, const Matrix& device, const Matrix& host, bool& written);

  Device& device_;
  Queues& queues_;
  Stager& stager_;
  Matrix fresh_output_;
  Traffic& traffic_;
  bool used_ = false;
};

}  // namespace outboard
