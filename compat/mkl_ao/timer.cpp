#include <chrono>

#include "mkl_service.h"

double dsecnd() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double DSECND() {
  return dsecnd();
}

// LAPACK's own gives processor time, which misses the time spent on a card.
extern "C" [[gnu::visibility("default")]] double dsecnd_() {
  return dsecnd();
}
