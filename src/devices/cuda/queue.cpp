#include "devices/cuda/queue.hpp"

#include <deque>
#include <vector>

#include "devices/cuda/routines.hpp"

namespace outboard::cuda {
namespace {

CUdeviceptr address(const Matrix& device) {
  return reinterpret_cast<CUdeviceptr>(device.data);
}

CUDA_MEMCPY2D pitched_copy(const Matrix& to, const Matrix& from) {
  CUDA_MEMCPY2D copy{};
  copy.srcPitch = from.stride_bytes();
  copy.dstPitch = to.stride_bytes();
  copy.WidthInBytes = from.column_bytes();
  copy.Height = from.columns;
  return copy;
}

// A stream, with an event after each operation.
class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(const Context& context) : context_(context) {
    const Context::Scope scope(context_);
    api_.check(api_.cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "making a stream");
  }

  ~CudaQueue() override {
    context_.clean_up([&] {
      routines_.reset();
      for (CUevent event : recorded_) api_.cuEventDestroy(event);
      for (CUevent event : spare_) api_.cuEventDestroy(event);
      api_.cuStreamDestroy(stream_);
    });
    // If the context is gone, so is the handle, and cuBLAS must not be told about it.
    static_cast<void>(routines_.release());
  }

  void upload(const Matrix& device, const Matrix& host) override {
    submit([&] {
      CUDA_MEMCPY2D copy = pitched_copy(device, host);
      copy.srcMemoryType = CU_MEMORYTYPE_HOST;
      copy.srcHost = host.data;
      copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
      copy.dstDevice = address(device);
      api_.check(device.contiguous() && host.contiguous()
                     ? api_.cuMemcpyHtoDAsync(address(device), host.data, host.bytes(), stream_)
                     : api_.cuMemcpy2DAsync(&copy, stream_),
                 "copying to the GPU");
    });
  }

  void download(const Matrix& host, const Matrix& device) override {
    submit([&] {
      CUDA_MEMCPY2D copy = pitched_copy(host, device);
      copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
      copy.srcDevice = address(device);
      copy.dstMemoryType = CU_MEMORYTYPE_HOST;
      copy.dstHost = host.data;
      api_.check(device.contiguous() && host.contiguous()
                     ? api_.cuMemcpyDtoHAsync(host.data, address(device), host.bytes(), stream_)
                     : api_.cuMemcpy2DAsync(&copy, stream_),
                 "copying from the GPU");
    });
  }

  void compute(const Call& call) override {
    submit([&] {
      if (!routines_) routines_ = std::make_unique<Routines>(stream_);
      routines_->launch(call);
    });
  }

  std::int64_t pending() override {
    const ExitGuard guard;
    if (!recorded_.empty()) {
      const Context::Scope scope(context_);
      api_.check(retire(), "running on the GPU");
    }
    api_.check(record_failure_, "recording an event");
    return std::ssize(recorded_);
  }

  std::int64_t drain() noexcept override {
    const ExitGuard guard;
    if (ExitGuard::open() && (!recorded_.empty() || record_failure_ != CUDA_SUCCESS)) {
      api_.cuStreamSynchronize(stream_);
      retire();
    }
    return std::ssize(recorded_) + (record_failure_ == CUDA_SUCCESS ? 0 : 1);
  }

 private:
  template <typename Operation>
  void submit(Operation&& operation) {
    const Context::Scope scope(context_);
    api_.check(record_failure_, "recording an event");
    if (spare_.empty()) {
      CUevent event = nullptr;
      api_.check(api_.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "making an event");
      spare_.push_back(event);
    }
    operation();
    // The operation is queued now, so a failure from here on is reported by pending().
    record_failure_ = api_.cuEventRecord(spare_.back(), stream_);
    if (record_failure_ != CUDA_SUCCESS) return;
    recorded_.push_back(spare_.back());
    spare_.pop_back();
  }

  CUresult retire() {
    for (; !recorded_.empty(); recorded_.pop_front()) {
      const CUresult result = api_.cuEventQuery(recorded_.front());
      if (result != CUDA_SUCCESS) return result == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : result;
      spare_.push_back(recorded_.front());
    }
    return CUDA_SUCCESS;
  }

  const Driver& api_ = driver();
  const Context& context_;
  CUstream stream_ = nullptr;
  std::unique_ptr<Routines> routines_;
  std::deque<CUevent> recorded_;
  std::vector<CUevent> spare_;
  CUresult record_failure_ = CUDA_SUCCESS;
  // A copy in flight must end while we can still wait for it, or the host could not take over.
  LastAction drain_at_exit_{[this] { drain(); }};
};

}  // namespace

std::unique_ptr<Queue> make_queue(const Context& context) {
  return std::make_unique<CudaQueue>(context);
}

}  // namespace outboard::cuda
