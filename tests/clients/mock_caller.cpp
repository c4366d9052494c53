#include <array>

extern "C" {

void dgemm_(const char*, const char*, const INTEGER*, const INTEGER*, const INTEGER*, const double*,
            const double*, const INTEGER*, const double*, const INTEGER*, const double*, double*,
            const INTEGER*);

// The optimiser turns this call into a jump, so the BLAS returns straight to our caller.
void jump(const char* transa, const char* transb, const INTEGER* m, const INTEGER* n,
          const INTEGER* k, const double* alpha, const double* a, const INTEGER* lda,
          const double* b, const INTEGER* ldb, const double* beta, double* c, const INTEGER* ldc) {
  dgemm_(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

// Returns 1 if the product is right.
int multiply() {
  // Read as 64 bits wide, a 32-bit size would take in the -1 after it.
  const std::array<INTEGER, 2> two{2, -1};
  const double one = 1;
  const std::array<double, 4> a{1, 3, 2, 4};
  const std::array<double, 4> b{5, 7, 6, 8};
  std::array<double, 4> c{1, 1, 1, 1};
  const INTEGER* n = two.data();
  dgemm_("N", "n", n, n, n, &one, a.data(), n, b.data(), n, &one, c.data(), n);
  return c == std::array<double, 4>{20, 44, 23, 51} ? 1 : 0;
}
}
