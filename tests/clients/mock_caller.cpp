#include <array>

extern "C" {

void dgemm_(const char*, const char*, const INTEGER*, const INTEGER*, const INTEGER*, const double*,
            const double*, const INTEGER*, const double*, const INTEGER*, const double*, double*,
            const INTEGER*);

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
