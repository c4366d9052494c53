// The array pool as one of NumPy's data-memory handlers.
#include <array>
#include <cstring>

#include "engine/engine.hpp"

namespace outboard::api {
namespace {

// NumPy's PyDataMem_Handler, version 1.
struct NumpyHandler {
  std::array<char, 127> name;
  std::uint8_t version;
  void* context;
  void* (*malloc)(void* context, std::size_t bytes);
  void* (*calloc)(void* context, std::size_t count, std::size_t bytes_each);
  void* (*realloc)(void* context, void* address, std::size_t bytes);
  void (*free)(void* context, void* address, std::size_t bytes);
};

ArrayPool& array_pool() {
  return engine().dispatcher().array_pool();
}

// Our context is the handler that serves whatever the pool does not.
const NumpyHandler& fallback(void* context) {
  return *static_cast<const NumpyHandler*>(context);
}

// The pool's idle blocks may be all that stands in the way.
template <typename Function, typename... Arguments>
void* ask_fallback(void* context, Function NumpyHandler::*function, Arguments... arguments) {
  const auto ask = [&] {
    return (fallback(context).*function)(fallback(context).context, arguments...);
  };
  void* address = ask();
  return address == nullptr && array_pool().release_idle() ? ask() : address;
}

void* numpy_malloc(void* context, std::size_t bytes) {
  void* ours = array_pool().allocate(static_cast<std::int64_t>(bytes), false);
  return ours != nullptr ? ours : ask_fallback(context, &NumpyHandler::malloc, bytes);
}

// NumPy has checked the product.
void* numpy_calloc(void* context, std::size_t count, std::size_t bytes_each) {
  void* ours = array_pool().allocate(static_cast<std::int64_t>(count * bytes_each), true);
  return ours != nullptr ? ours : ask_fallback(context, &NumpyHandler::calloc, count, bytes_each);
}

// An array that is resized leaves the pool, since the system can resize it again without a copy.
void* numpy_realloc(void* context, void* address, std::size_t bytes) {
  const auto before = static_cast<std::size_t>(array_pool().bytes_at(address));
  if (before == 0) return ask_fallback(context, &NumpyHandler::realloc, address, bytes);
  void* moved = ask_fallback(context, &NumpyHandler::malloc, bytes);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, address, std::min(before, bytes));
  array_pool().free(address);
  return moved;
}

void numpy_free(void* context, void* address, std::size_t bytes) {
  if (!array_pool().free(address))
    fallback(context).free(fallback(context).context, address, bytes);
}

}  // namespace
}  // namespace outboard::api

// For the Python layer. Null unless the settings ask for a pool. Both handlers last for good.
extern "C" [[gnu::visibility("default")]] const void* outboard_numpy_handler(void* fallback) {
  using namespace outboard::api;
  if (!array_pool().enabled()) return nullptr;
  static const NumpyHandler handler{{"outboard"},  1,         fallback, numpy_malloc, numpy_calloc,
                                    numpy_realloc, numpy_free};
  return &handler;
}
