// Things that a program does around its BLAS calls which Python cannot. Prints "right" or "wrong"
// for each product.
#include <pthread.h>

#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <vector>

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*);

// As Octave's does, this handler leaves by an exception.
extern "C" void xerbla_(const char* /*name*/, const int* position, int /*length*/) {
  throw std::invalid_argument(std::to_string(*position));
}

namespace {

bool product_is_right(int order, int stride) {
  const std::size_t elements = static_cast<std::size_t>(order) * order;
  const std::vector<double> a(elements, 2);
  const std::vector<double> b(elements, 3);
  std::vector<double> c(elements, 1);
  const double one = 1;
  dgemm_("N", "T", &order, &order, &order, &one, a.data(), &order, b.data(), &stride, &one,
         c.data(), &order);
  return c == std::vector<double>(elements, 6.0 * order + 1);
}

void multiply() {
  std::puts(product_is_right(200, 200) ? "right" : "wrong");
}

}  // namespace

int main(int count, char** words) {
  const std::string_view scenario = count > 1 ? words[1] : "";
  if (scenario == "only-at-exit") return std::atexit(multiply);
  if (scenario == "also-at-exit") std::atexit(multiply);
  if (scenario == "traps") feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  if (scenario == "bad-stride") {
    try {
      product_is_right(200, 199);
    } catch (const std::invalid_argument& error) {
      std::printf("argument %s\n", error.what());
    }
  }
  if (scenario == "cancel") {
    std::thread([] {
      pthread_cancel(pthread_self());
      if (!product_is_right(200, 200)) std::abort();
      pthread_testcancel();
      std::abort();
    }).join();
  }
  multiply();
  if (scenario == "exit-while-busy") {
    std::thread([] {
      for (int call = 0; call < 100000; ++call) {
        if (!product_is_right(64, 64)) std::abort();
      }
    }).detach();
    multiply();
  }
}
