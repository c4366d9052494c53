// The overloads choose the precision, and complex numbers keep their layout.
#include <cula.hpp>

static_assert(sizeof(culaFloatComplex) == 8);
static_assert(alignof(culaFloatComplex) == 8);
static_assert(sizeof(culaDoubleComplex) == 16);
static_assert(alignof(culaDoubleComplex) == 16);

template <typename Real>
bool solves() {
  Real a = 2;
  Real b = 6;
  culaInt pivot = 0;
  return culaGesv(1, 1, &a, 1, &pivot, &b, 1) == culaNoError && b == 3;
}

template <typename Complex>
bool multiplies() {
  Complex a{1, 2};
  Complex c{1, 1};
  return culaGemm('N', 'N', 1, 1, 1, Complex{0, 1}, &a, 1, &a, 1, Complex{2, 0}, &c, 1) ==
             culaNoError &&
         culaGeConjugate(1, 1, &c, 1) == culaNoError && c.x == -2 && c.y == 1;
}

int main() {
  const bool right =
      culaInitialize() == culaNoError && solves<culaFloat>() && solves<culaDouble>() &&
      multiplies<culaFloatComplex>() && multiplies<culaDoubleComplex>() &&
      culaDevicePotrf('U', 1, static_cast<culaDeviceDouble*>(nullptr), 1) == culaArgumentError;
  culaShutdown();
  return right ? 0 : 1;
}
