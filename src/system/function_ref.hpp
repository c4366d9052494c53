#pragma once

namespace outboard {

// A function that is lent for the length of a call; its result is dropped. Unlike std::function,
// making one neither allocates nor throws.
template <typename... Arguments>
class FunctionRef {
 public:
  template <typename Callable>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Arguments... arguments) {
          (void)(*static_cast<const Callable*>(erased))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(callable_, arguments...); }

 private:
  const void* callable_;
  void (*call_)(const void*, Arguments...);
};

}  // namespace outboard
