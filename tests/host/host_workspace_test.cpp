#include "host/host_workspace.hpp"

#include <gtest/gtest.h>

namespace outboard::testing {
namespace {

template <std::size_t>
using AnyAddress = std::int64_t*;

// As MKL's does, it clears the scalar results.
template <Routine routine, typename... Addresses>
void clearing_query(Addresses... addresses) {
  const std::array arguments{addresses...};
  for (const Argument result : {Argument::count, Argument::ilo, Argument::ihi, Argument::anorm}) {
    if (takes(routine, result)) *arguments[position_of(routine, result)] = 0;
  }
  *arguments[position_of(routine, Argument::work)] = 99;
}

template <Routine routine>
void expect_only_work_and_info_written() {
  constexpr std::size_t count = row_of(routine).arguments.size();
  RawCall raw{{routine, Precision::d}};
  Library library{.width = IntegerWidth::wide};
  library.functions[raw.function.index()] =
      []<std::size_t... index>(std::index_sequence<index...>) {
    return reinterpret_cast<void*>(&clearing_query<routine, AnyAddress<index>...>);
  }
  (std::make_index_sequence<count>{});
  std::array<std::int64_t, count> values{};
  values.fill(7);
  auto expected = values;
  expected[position_of(routine, Argument::work)] = 99;
  expected[position_of(routine, Argument::info)] = 0;
  for (std::size_t index = 0; index < count; ++index) raw.arguments[index] = &values[index];
  signal_success(raw, {.function = raw.function}, library);
  EXPECT_EQ(values, expected);
}

TEST(HostWorkspace, TheQueryAfterASuccessSparesTheResults) {
  expect_only_work_and_info_written<Routine::syevr>();
  expect_only_work_and_info_written<Routine::gelsd>();
  expect_only_work_and_info_written<Routine::geevx>();
}

}  // namespace
}  // namespace outboard::testing
