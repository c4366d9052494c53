/* Carries out each of its arguments, such as "share 2 0 0.5", and prints a line that starts with
   "=" for it. A math command gives the status, and whether the result is right. */
#include <math.h>
#include <mkl.h>
#include <outboard/outboard.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum spelling { lower_case, upper_case, c_interface };

static double* filled(int rows, int columns, double value) {
  double* matrix = mkl_malloc(sizeof(double) * rows * columns, 64);
  for (int i = 0; i < rows * columns; i++) matrix[i] = value;
  return matrix;
}

static int multiply(enum spelling spelling, int m, int n, int k) {
  const double one = 1;
  double *a = filled(m, k, 1), *b = filled(k, n, 2), *c = filled(m, n, 3);
  int right = 1;
  if (spelling == c_interface) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, m, b, k, 1, c, m);
  } else {
    (spelling == lower_case ? dgemm : DGEMM)("N", "N", &m, &n, &k, &one, a, &m, b, &k, &one, c, &m);
  }
  for (int i = 0; i < m * n; i++) right = right && c[i] == 2 * k + 3;
  mkl_free(a);
  mkl_free(b);
  mkl_free(c);
  return right;
}

/* The matrix is n I + 1, so a right-hand side of ones gives 1 / 2n. */
static int solve(int n) {
  double *a = filled(n, n, 1), *b = filled(n, 1, 1);
  int* pivots = mkl_calloc(n, sizeof(int), 0);
  int one = 1, info = 0;
  for (int i = 0; i < n; i++) a[i * n + i] += n;
  dgesv(&n, &one, a, &n, pivots, b, &n, &info);
  const int right = info == 0 && fabs(b[n - 1] * 2 * n - 1) < 1e-12;
  mkl_free(a);
  mkl_free(b);
  mkl_free(pivots);
  return right;
}

static void show_math(int right) {
  printf("= %d %d\n", mkl_mic_get_status(), right);
}

static void multiply_at_exit(void) {
  show_math(multiply(lower_case, 160, 160, 160));
}

/* Gives the count of its calls that were right, and had the status that their size calls for. */
static void* multiply_among_changes(void* large) {
  const int n = large ? 160 : 8;
  intptr_t good = 0;
  for (int round = 0; round < 10; round++) {
    mkl_mic_set_workdivision(MKL_TARGET_HOST, 0, round % 2 ? 0.5 : 0);
    mkl_mic_set_max_memory(MKL_TARGET_MIC, -1, 4096 << round % 2);
    const int right = multiply(lower_case, n, n, n);
    mkl_mic_free_memory(MKL_TARGET_MIC, 0);
    good += right && mkl_mic_get_status() == (large ? MKL_MIC_SUCCESS : MKL_MIC_NOT_IMPL);
  }
  return (void*)good;
}

static void run_threads(void) {
  pthread_t threads[4];
  intptr_t good = 0;
  for (intptr_t i = 0; i < 4; i++)
    pthread_create(&threads[i], NULL, multiply_among_changes, (void*)(i % 2));
  for (int i = 0; i < 4; i++) {
    void* own = NULL;
    pthread_join(threads[i], &own);
    good += (intptr_t)own;
  }
  printf("= %d\n", (int)good);
}

static void multiply_in_child(void) {
  if (fork() == 0) {
    mkl_mic_set_workdivision(MKL_TARGET_HOST, 0, 0);
    show_math(multiply(lower_case, 160, 160, 160));
    _exit(0);
  }
  wait(NULL);
}

static void pass_nulls(void) {
  int number = 0;
  printf("= %d %d %d %d\n", mkl_mic_get_workdivision(MKL_TARGET_HOST, 0, NULL),
         mkl_mic_get_resource_limit(NULL), mkl_mic_get_meminfo(MKL_TARGET_HOST, 0, &number, NULL),
         mkl_mic_get_cpuinfo(MKL_TARGET_HOST, 0, &number, &number, NULL));
}

/* Gives the kind of memory, and whether all else was as it should be. */
static void allocate(size_t bytes) {
  outboard_location location;
  char* memory = mkl_calloc(bytes, 1, 4096);
  int right = (uintptr_t)memory % 4096 == 0 && memory[bytes - 1] == 0;
  memory[bytes - 1] = 7;
  memory = mkl_realloc(memory, 2 * bytes);
  right = right && (uintptr_t)memory % 4096 == 0 && memory[bytes - 1] == 7;
  right = right && !mkl_malloc(SIZE_MAX, 64) && !mkl_calloc(SIZE_MAX, 2, 64);
  outboard_locate(memory, &location);
  mkl_free(memory);
  mkl_free(NULL);
  printf("= %d %d\n", location.kind, right);
}

static int loaded_device_plugins(void) {
  char line[4096];
  int count = 0;
  FILE* maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps)) count += strstr(line, "liboutboard_device") != NULL;
  fclose(maps);
  return count;
}

static void show(int result) {
  printf("= %d\n", result);
}

static int is(const char* word, const char* name) {
  return strcmp(word, name) == 0;
}

static void carry_out(const char* command) {
  char word[32] = "";
  double first = 0, second = 0, value = 0;
  sscanf(command, "%31s %lf %lf %lf", word, &first, &second, &value);
  const MKL_MIC_TARGET_TYPE type = (MKL_MIC_TARGET_TYPE)(int)first;
  const int number = (int)second, n = (int)first;
  const int columns = second ? number : n, depth = value ? (int)value : n;
  int one = 0, other = 0, result = 0;
  if (is(word, "enable")) show(mkl_mic_enable());
  if (is(word, "disable")) show(mkl_mic_disable());
  if (is(word, "count")) show(mkl_mic_get_device_count());
  if (is(word, "share")) show(mkl_mic_set_workdivision(type, number, value));
  if (is(word, "memory")) show(mkl_mic_set_max_memory(type, number, (size_t)value));
  if (is(word, "free")) show(mkl_mic_free_memory(type, number));
  if (is(word, "threads")) show(mkl_mic_set_device_num_threads(type, number, (int)value));
  if (is(word, "limit")) show(mkl_mic_set_resource_limit(first));
  if (is(word, "report")) show(mkl_mic_set_offload_report(n));
  if (is(word, "flags")) show(mkl_mic_set_flags(n));
  if (is(word, "flags?")) show(mkl_mic_get_flags());
  if (is(word, "clear")) show((mkl_mic_clear_status(), mkl_mic_get_status()));
  if (is(word, "register")) show((mkl_mic_register_memory(n), 0));
  if (is(word, "plugins")) show(loaded_device_plugins());
  if (is(word, "staging")) show((outboard_get_host_threads(&one), one));
  if (is(word, "dgemm")) show_math(multiply(lower_case, n, columns, depth));
  if (is(word, "DGEMM")) show_math(multiply(upper_case, n, columns, depth));
  if (is(word, "cblas_dgemm")) show_math(multiply(c_interface, n, columns, depth));
  if (is(word, "dgesv")) show_math(solve(n));
  if (is(word, "atexit")) atexit(multiply_at_exit);
  if (is(word, "fork")) multiply_in_child();
  if (is(word, "crowd")) run_threads();
  if (is(word, "nulls")) pass_nulls();
  if (is(word, "allocate")) allocate((size_t)first);
  if (is(word, "share?") || is(word, "limit?")) {
    result = is(word, "share?") ? mkl_mic_get_workdivision(type, number, &value)
                                : mkl_mic_get_resource_limit(&value);
    printf("= %g\n", result == 0 ? value : -99);
  }
  if (is(word, "meminfo")) {
    result = mkl_mic_get_meminfo(type, number, &one, &other);
    printf("= %d %d %d\n", result, one, other);
  }
  if (is(word, "cpuinfo")) {
    result = mkl_mic_get_cpuinfo(type, number, &one, &other, &value);
    printf("= %d %d %d %g\n", result, one, other, value);
  }
}

int main(int count, char** words) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int i = 1; i < count; i++) carry_out(words[i]);
  return 0;
}
