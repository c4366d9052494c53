#include "host/workspaces.hpp"

#include <algorithm>
#include <new>

#include "call/reader.hpp"
#include "system/shield.hpp"

namespace outboard {
namespace {

// Enough elements for a workspace that no query sizes.
std::int64_t documented_length(const LapackCall& call, Argument workspace) {
  const std::int64_t shorter = call.shorter_side();
  const std::int64_t longer = std::max(call.a.rows(), call.a.columns());
  if (call.method() == Method::block_qr)
    return call.blocks.rows() * std::max({longer, call.b.rows(), call.b.columns()});
  if (call.function.routine == Routine::complex_gesdd && call.left && workspace == Argument::rwork)
    return shorter * std::max(5 * shorter + 7, 2 * longer + 2 * shorter + 1);
  return call.method() == Method::norm ? longer : 8 * shorter;
}

}  // namespace

Workspaces::Workspaces(RawCall& raw, const LapackCall& call, void* routine, IntegerWidth width) {
  const auto give = [&](Argument argument, const void* address) {
    if (const int position = position_of(raw.function.routine, argument); position >= 0)
      raw.arguments[position] = address;
  };
  for (Space& space : spaces_) {
    give(space.length_argument, &space.length);
    give(space.array, &space.answer);
  }
  if (takes(raw.function.routine, Argument::lwork)) call_raw<void>(routine, raw);

  const Shield shield;
  const Reader read(raw, Convention::fortran, width);
  const double most = width == IntegerWidth::wide ? 0x1p62 : INT32_MAX;
  for (Space& space : spaces_) {
    if (!takes(raw.function.routine, space.array)) continue;
    // A length that was stored in single precision may have been rounded down.
    const double asked = space.array == Argument::iwork
                             ? static_cast<double>(read.integer(space.array))
                             : read.real(space.array) * (1 + 0x1p-22);
    if (asked < 0 || asked >= most) throw std::bad_alloc();
    space.length = std::max(
        {static_cast<std::int64_t>(asked), documented_length(call, space.array), std::int64_t{1}});
    space.memory.reset(
        std::calloc(space.length, std::max(element_bytes(call.precision()), integer_bytes(width))));
    if (!space.memory) throw std::bad_alloc();
    give(space.array, space.memory.get());
  }
}

}  // namespace outboard
