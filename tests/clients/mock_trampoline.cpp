// What matters of Julia's libblastrampoline: it finds dgemm_ by dlsym, and jumps there.
#include <dlfcn.h>

namespace {
using Word = const void*;
void (*forwarded)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
}  // namespace

extern "C" {

void lbt_forward(const char* path) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_DEEPBIND);
  forwarded = reinterpret_cast<decltype(forwarded)>(dlsym(library, "dgemm_"));
}

void dgemm_(Word transa, Word transb, Word m, Word n, Word k, Word alpha, Word a, Word lda, Word b,
            Word ldb, Word beta, Word c, Word ldc) {
  forwarded(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
}
