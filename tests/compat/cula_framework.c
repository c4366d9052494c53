/* The calls around the routines, used rightly and wrongly. The argument names a scenario. */
#include <cula.h>
#include <limits.h>
#include <outboard/outboard.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_BAD(position, call) \
  EXPECT((call) == culaArgumentError && culaGetErrorInfo() == (position))

static void expect(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s (status %d, info %d)\n", line, text, culaGetLastStatus(),
          culaGetErrorInfo());
  _Exit(1);
}

static culaStatus solve(void) {
  float a = 2, b = 6;
  int pivot = 0;
  const culaStatus status = culaSgesv(1, 1, &a, 1, &pivot, &b, 1);
  EXPECT(b == (status == culaNoError ? 3 : 6));
  return status;
}

static void expect_not_initialized(void) {
  int number = 0;
  void* memory = &number;
  float a = 1;
  EXPECT(solve() == culaNotInitialized && culaGetLastStatus() == culaNotInitialized);
  EXPECT(culaDeviceSpotrf('U', 1, &a, 1) == culaNotInitialized);
  EXPECT(culaSgeNancheck(1, 1, &a, 1) == culaNotInitialized);
  EXPECT(culaGetExecutingDevice(&number) == culaNotInitialized);
  EXPECT(culaGetOptimalPitch(&number, 1, 1, 4) == culaNotInitialized);
  EXPECT(culaDeviceMalloc(&memory, &number, 1, 1, 4) == culaNotInitialized && memory == NULL);
  EXPECT(culaDeviceFree(NULL) == culaNotInitialized);
  culaFreeBuffers();
  culaShutdown();
}

static void without_device(void) {
  int count = -1;
  char text[200];
  EXPECT(culaGetDeviceCount(&count) == culaNoError && count == 0);
  EXPECT_BAD(1, culaSelectDevice(0));
  EXPECT_BAD(1, culaGetDeviceInfo(0, text, sizeof text));
  EXPECT(culaGetCudaDriverVersion() == 0 && culaGetCudaRuntimeVersion() == 0);
  EXPECT(culaGetCublasRuntimeVersion() == 0 && culaGetVersion() == CULA_VERSION_NUMBER);
  EXPECT(culaInitialize() == culaNoHardware);
  expect_not_initialized();
}

static void solve_at_exit(void) {
  EXPECT(solve() == culaNoError);
  culaShutdown();
}

static void lifetime(void) {
  atexit(solve_at_exit);
  EXPECT(culaGetLastStatus() == culaNoError && culaGetErrorInfo() == 0);
  expect_not_initialized();
  EXPECT(culaGetCudaRuntimeVersion() >= culaGetCudaMinimumVersion());
  EXPECT(culaGetCudaDriverVersion() >= culaGetCudaMinimumVersion());
  EXPECT(culaGetCublasRuntimeVersion() >= culaGetCublasMinimumVersion());
  EXPECT(culaInitialize() == culaNoError && culaInitialize() == culaNoError);
  EXPECT(solve() == culaNoError);
  culaFreeBuffers();
  EXPECT(solve() == culaNoError);
  culaShutdown();
  expect_not_initialized();
  EXPECT(culaInitialize() == culaNoError);
}

static void errors(void) {
  char text[200];
  float a[4] = {0};
  EXPECT(culaFeatureNotImplemented == 6 && culaArgumentError == 7 && culaRuntimeError == 10);
  EXPECT(strcmp(culaGetStatusAsString(culaDataError), "culaDataError") == 0);
  EXPECT(strcmp(culaGetStatusAsString(culaUnspecifiedError), "culaUnspecifiedError") == 0);
  EXPECT(strcmp(culaGetStatusString((culaStatus)-1), "Unknown status") == 0);
  EXPECT(culaGetErrorInfoString((culaStatus)14, 0, text, sizeof text) == culaArgumentError);

  EXPECT(culaInitialize() == culaNoError);
  EXPECT_BAD(3, culaSgglse(1, 4, 2, a, 1, a, 2, a, a, a));
  EXPECT_BAD(3, culaSgglse(1, 1, 2, a, 1, a, 2, a, a, a));
  EXPECT_BAD(6, culaSgeTranspose(1, 2, a, 1, a + 2, 1));
  EXPECT_BAD(4, culaSgelqf(2, 2, a, 1, a));
  EXPECT(culaGetErrorInfoString(culaArgumentError, 4, NULL, 9) == culaArgumentError);
  EXPECT(culaGetErrorInfoString(culaArgumentError, 4, text, 0) == culaArgumentError);
  EXPECT(culaGetErrorInfoString(culaArgumentError, 4, text, sizeof text) == culaNoError);
  EXPECT(strcmp(text, "Invalid argument 4 in culaSgelqf: lda is 1, but must be at least 2") == 0);
  EXPECT(culaGetLastStatus() == culaArgumentError && culaGetErrorInfo() == 4);

  memset(text, '#', sizeof text);
  EXPECT(culaGetErrorInfoString(culaDataError, 2, text, 5) == culaNoError);
  EXPECT(strcmp(text, "Data") == 0 && text[5] == '#');
  EXPECT(culaGetErrorInfoString(culaDataError, 2, text, sizeof text) == culaNoError);
  EXPECT(strcmp(text, "Data error (2)") == 0);
  EXPECT(solve() == culaNoError && culaGetLastStatus() == culaNoError && culaGetErrorInfo() == 0);
}

static void two_devices(void) {
  int number = -1;
  char text[300];
  void* matrix = NULL;
  outboard_location location;
  EXPECT_BAD(1, culaGetDeviceCount(NULL));
  EXPECT(culaGetDeviceCount(&number) == culaNoError && number == 2);
  EXPECT_BAD(1, culaSelectDevice(-1));
  EXPECT_BAD(1, culaSelectDevice(-2));
  EXPECT_BAD(1, culaSelectDevice(2));
  EXPECT_BAD(1, culaGetDeviceInfo(-1, text, sizeof text));
  EXPECT_BAD(2, culaGetDeviceInfo(0, NULL, sizeof text));
  EXPECT_BAD(3, culaGetDeviceInfo(0, text, 0));
  EXPECT(culaGetDeviceInfo(1, text, sizeof text) == culaNoError && strstr(text, " 32 MiB"));
  EXPECT(culaGetDeviceInfo(1, text, 9) == culaNoError && strcmp(text, "Device 1") == 0);

  EXPECT(culaSelectDevice(1) == culaNoError && culaInitialize() == culaNoError);
  EXPECT(culaSelectDevice(0) == culaRuntimeError);
  EXPECT_BAD(1, culaGetExecutingDevice(NULL));
  EXPECT(culaGetExecutingDevice(&number) == culaNoError && number == 1);
  EXPECT(culaDeviceMalloc(&matrix, &number, 4, 4, 4) == culaNoError);
  EXPECT(outboard_locate(matrix, &location) == OUTBOARD_SUCCESS && location.device == 1);
  EXPECT(culaDeviceFree(matrix) == culaNoError);
  culaShutdown();
  EXPECT(culaSelectDevice(0) == culaNoError && culaInitialize() == culaNoError);
  EXPECT(culaGetExecutingDevice(&number) == culaNoError && number == 0);
}

static void memory(void) {
  int pitch = 0, best = 0;
  void* matrix = NULL;
  EXPECT(culaInitialize() == culaNoError);
  EXPECT(culaGetOptimalPitch(&best, 100, 7, 8) == culaNoError && best == 112);
  EXPECT(culaDeviceMalloc(&matrix, &pitch, 100, 7, 8) == culaNoError && pitch == best);
  EXPECT(culaDeviceFree(matrix) == culaNoError && culaDeviceFree(NULL) == culaNoError);
  EXPECT(culaGetOptimalPitch(&pitch, 100, 1, 8) == culaNoError && pitch == 100);
  EXPECT(culaGetOptimalPitch(&pitch, 3, 100, 8) == culaNoError && pitch == 3);
  EXPECT(culaGetOptimalPitch(&pitch, INT_MAX, 2, 4) == culaNoError && pitch == INT_MAX);
  EXPECT(culaDeviceMalloc(&matrix, &pitch, 0, 5, 4) == culaNoError && !matrix && pitch == 1);

  EXPECT_BAD(1, culaGetOptimalPitch(NULL, 1, 1, 4));
  EXPECT_BAD(2, culaGetOptimalPitch(&pitch, -1, 1, 4));
  EXPECT_BAD(1, culaDeviceMalloc(NULL, &pitch, 1, 1, 4));
  EXPECT_BAD(2, culaDeviceMalloc(&matrix, NULL, 1, 1, 4));
  EXPECT_BAD(4, culaDeviceMalloc(&matrix, &pitch, 1, -1, 4));
  EXPECT_BAD(5, culaDeviceMalloc(&matrix, &pitch, 1, 1, 0));
  EXPECT_BAD(1, culaDeviceFree(&pitch));
  /* These sizes are 0 in 32 bits and in 64. */
  EXPECT(culaDeviceMalloc(&matrix, &pitch, 1 << 20, 1 << 20, 4) == culaInsufficientMemory);
  EXPECT(culaDeviceMalloc(&matrix, &pitch, 1 << 30, 1 << 30, 16) == culaInsufficientMemory);
  EXPECT(matrix == NULL);
}

static void* borrow_initialization(void* unused) {
  EXPECT(culaGetLastStatus() == culaNoError && solve() == culaNoError);
  culaShutdown();
  return unused;
}

static void* initialize_for_itself(void* unused) {
  for (int round = 0; round < 20; ++round) {
    EXPECT(culaSelectDevice(0) == culaNoError && culaInitialize() == culaNoError);
    EXPECT(solve() == culaNoError);
    culaShutdown();
  }
  return unused;
}

static void in_four_threads(void* (*work)(void*)) {
  pthread_t workers[4];
  for (int each = 0; each < 4; ++each) EXPECT(!pthread_create(&workers[each], NULL, work, NULL));
  for (int each = 0; each < 4; ++each) pthread_join(workers[each], NULL);
}

static void threads(void) {
  in_four_threads(initialize_for_itself);
  expect_not_initialized();
  EXPECT(culaInitialize() == culaNoError);
  EXPECT_BAD(1, culaGetDeviceCount(NULL));
  in_four_threads(borrow_initialization);
  in_four_threads(initialize_for_itself);
  EXPECT(culaGetLastStatus() == culaArgumentError && solve() == culaNoError);
}

int main(int count, char** words) {
  const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {
      {"without_device", without_device}, {"lifetime", lifetime}, {"errors", errors},
      {"two_devices", two_devices},       {"memory", memory},     {"threads", threads}};
  for (size_t each = 0; count == 2 && each < sizeof scenarios / sizeof *scenarios; ++each) {
    if (strcmp(words[1], scenarios[each].name) != 0) continue;
    scenarios[each].run();
    return 0;
  }
  return 2;
}
