/* Solves a linear system, then fits a line, through CULA's interface.
   Build: cc solve.c -lcula -lm */
#include <cula.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void checkStatus(culaStatus status) {
  char buf[256];

  if (!status) return;
  culaGetErrorInfoString(status, culaGetErrorInfo(), buf, sizeof(buf));
  printf("%s\n", buf);
  culaShutdown();
  exit(EXIT_FAILURE);
}

static void* allocate(size_t count, size_t size) {
  void* memory = calloc(count, size);

  if (!memory) checkStatus(culaInsufficientMemory);
  return memory;
}

/* Gives the largest error in the solution of a system that is solved by 1, 2, ..., n. */
static double solveSystem(int n) {
  culaDouble* a = allocate((size_t)n * n, sizeof(culaDouble));
  culaDouble* b = allocate(n, sizeof(culaDouble));
  culaInt* ipiv = allocate(n, sizeof(culaInt));
  double error = 0;
  int i, j;

  for (j = 0; j < n; j++) {
    for (i = 0; i < n; i++) {
      const culaDouble element = i == j ? n : sin(i + 2.0 * j);
      a[i + (size_t)j * n] = element;
      b[i] += element * (j + 1);
    }
  }

  checkStatus(culaDgesv(n, 1, a, n, ipiv, b, n));

  for (i = 0; i < n; i++) {
    if (isnan(b[i]) || fabs(b[i] - (i + 1)) > error) error = fabs(b[i] - (i + 1));
  }
  free(a);
  free(b);
  free(ipiv);
  return error;
}

/* Gives the error in the least-squares line through points that lie about y = 1 + 2x. */
static double fitLine(void) {
  culaFloat a[] = {1, 1, 1, 1, /* x: */ 0, 1, 2, 3};
  culaFloat y[] = {1.5f, 2.5f, 4.5f, 7.5f};

  checkStatus(culaSgels('N', 4, 2, 1, a, 4, y, 4));

  return fabs(y[0] - 1.0) + fabs(y[1] - 2.0);
}

int main(void) {
  char description[256];
  int device;
  double systemError, lineError;

  checkStatus(culaInitialize());
  checkStatus(culaGetExecutingDevice(&device));
  checkStatus(culaGetDeviceInfo(device, description, sizeof(description)));
  printf("%s\n", description);

  systemError = solveSystem(512);
  lineError = fitLine();
  culaShutdown();

  printf("Errors: %.1e in the system, %.1e in the line\n", systemError, lineError);
  return systemError < 1e-9 && lineError < 1e-4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
