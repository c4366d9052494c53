// The time that the interposer adds to a call that stays on the host. Run it under `outboard run`:
// it times the same call by name, which is intercepted, and by its address in the BLAS itself.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <vector>

extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);
void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int,
                 double, double*, int);
double ddot_(const int*, const double*, const int*, const double*, const int*);
}

namespace {

template <typename Function>
Function* original(const char* name) {
  Dl_info blas{};
  dladdr(reinterpret_cast<void*>(&ddot_), &blas);
  return reinterpret_cast<Function*>(dlsym(dlopen(blas.dli_fname, RTLD_NOW), name));
}

template <typename Body>
double nanoseconds_each(Body body) {
  constexpr int calls = 20000;
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) body();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
             .count() /
         calls;
}

// Rounds alternate between the two, so that a drifting clock speed affects both alike.
template <typename Function, typename... Arguments>
void compare(const char* name, int order, Function* by_name, Arguments... arguments) {
  Function* direct = original<Function>(name);
  std::vector<double> plain;
  std::vector<double> added;
  for (int round = 0; round < 51; ++round) {
    plain.push_back(nanoseconds_each([&] { direct(arguments...); }));
    added.push_back(nanoseconds_each([&] { by_name(arguments...); }) - plain.back());
  }
  std::sort(plain.begin(), plain.end());
  std::sort(added.begin(), added.end());
  fmt::print("{:<12} n = {:<3} {:7.1f} ns direct, {:5.1f} ns added{}\n", name, order, plain[25],
             added[25], direct == by_name ? " (not under outboard run)" : "");
}

}  // namespace

int main() {
  const std::vector<double> a(64, 0.5);
  std::vector<double> c(64);
  const double one = 1;
  const double zero = 0;
  for (const int n : {2, 8}) {
    compare("dgemm_", n, &dgemm_, "N", "N", &n, &n, &n, &one, a.data(), &n, a.data(), &n, &zero,
            c.data(), &n);
    compare("cblas_dgemm", n, &cblas_dgemm, 101, 111, 111, n, n, n, one, a.data(), n, a.data(), n,
            zero, c.data(), n);
  }
}
