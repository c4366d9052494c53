#pragma once

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace outboard {

// While one exists, threads that this thread starts, ours or a vendor's, inherit a mask that
// leaves the program's signals to the program's own threads. Faults are never blocked.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t previous_{};
};

template <typename Body>
std::thread start_thread(Body&& body) {
  const SignalsBlocked blocked;
  std::thread thread(std::forward<Body>(body));
  pthread_setname_np(thread.native_handle(), "outboard");
  return thread;
}

// Lets this thread, when it wakes, go ahead of one that has been running, with no larger share of
// the core. Kernels before 6.12 ignore the request.
void prefer_short_time_slices();

// One turn of a busy wait.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace outboard
