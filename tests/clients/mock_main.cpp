extern "C" int multiply();

int main() {
  return multiply() == 1 ? 0 : 1;
}
