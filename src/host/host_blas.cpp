#include "host/host_blas.hpp"

#include <cstring>
#include <utility>

#include "call/arguments.hpp"
#include "host/plain_kernels.hpp"

namespace outboard {
namespace {

template <typename Parameter>
Parameter by_value(const void* address) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return address;
  } else {
    Parameter value{};
    std::memcpy(&value, address, sizeof value);
    return value;
  }
}

// Level 3 and gemm_batch.
constexpr std::size_t first_cblas = Function{Routine::gemm, Precision::s}.index();
constexpr std::size_t end_of_cblas = Function{Routine::getrf, Precision::s}.index();

template <std::size_t index>
Returned forward_to_cblas(const Library& library, const RawCall& raw) {
  static constexpr Function function = Function::at(first_cblas + index);
  return [&]<std::size_t... position>(std::index_sequence<position...>) {
    return call_function(library[function], raw.order,
                         by_value<CblasParameter<function.routine, function.precision, position>>(
                             raw.arguments[position])...);
  }
  (std::make_index_sequence<row_of(function.routine).arguments.size()>{});
}

template <std::size_t... index>
constexpr auto cblas_forwarders(std::index_sequence<index...> /*unused*/) {
  return std::array{&forward_to_cblas<index>...};
}

}  // namespace

Returned forward(const Library& library, const RawCall& raw) {
  static constexpr auto forwarders =
      cblas_forwarders(std::make_index_sequence<end_of_cblas - first_cblas>{});
  if (library.convention == Convention::fortran || is_lapack(raw.function.routine))
    return call_raw(library[raw.function], raw);
  return forwarders[raw.function.index() - first_cblas](library, raw);
}

void compute_on_host(const Library& library, const Call& call) {
  if (library[call.function()] == nullptr) return compute_plainly(call);
  forward(library, EncodedCall(call, library.convention).raw());
}

void compute_on_host(const Library& library, const Call& call, const Tile& tile) {
  for (const Call& piece : calls_for(call, tile)) compute_on_host(library, piece);
}

}  // namespace outboard
