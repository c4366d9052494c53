#pragma once

#include <pthread.h>

#include <cerrno>
#include <cfenv>

namespace outboard {

// A thread cancelled in the middle of a call would leave the device in use.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous_); }
  ~Uncancellable() { pthread_setcancelstate(previous_, nullptr); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;

 private:
  int previous_ = 0;
};

// Hides our own work, and the vendors', from the calling thread's program. NumPy warns of any
// floating-point flag that is raised during a product, and Fortran programs may trap on them.
class Shield {
 public:
  Shield() { std::feholdexcept(&floating_point_); }
  ~Shield() {
    std::fesetenv(&floating_point_);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  Uncancellable uncancellable_;
  std::fenv_t floating_point_{};
};

}  // namespace outboard
