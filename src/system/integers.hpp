#pragma once

#include <concepts>
#include <type_traits>

namespace outboard {

template <std::integral Value, std::integral Divisor>
constexpr std::common_type_t<Value, Divisor> divide_up(Value value, Divisor divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral Value, std::integral Multiple>
constexpr std::common_type_t<Value, Multiple> round_up(Value value, Multiple multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace outboard
