#pragma once

#include <pthread.h>

#include <cerrno>
#include <cfenv>

namespace outboard {

// Hides our own work, and the vendors', from the calling thread's program. NumPy warns of any
// floating-point flag that is raised during a product, and Fortran programs may trap on them; a
// thread cancelled in the middle of a call would leave the device in use.
class Shield {
 public:
  Shield() {
    std::feholdexcept(&floating_point_);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  }
  ~Shield() {
    pthread_setcancelstate(cancel_state_, nullptr);
    std::fesetenv(&floating_point_);
    errno = errno_;
  }
  Shield(const Shield&) = delete;
  Shield& operator=(const Shield&) = delete;

 private:
  int errno_ = errno;
  int cancel_state_ = 0;
  std::fenv_t floating_point_{};
};

}  // namespace outboard
