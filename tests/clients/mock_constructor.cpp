// A module that, while it is being loaded, waits for another thread to make a BLAS call.
#include <cstdio>
#include <thread>

extern "C" int multiply();

namespace {

[[gnu::constructor]] void warm_up() {
  std::thread([] { std::printf("%d\n", multiply()); }).join();
}

}  // namespace
