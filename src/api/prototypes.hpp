// The library's functions as C text, for the programs that write headers and entry points.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "call/parameters.hpp"

namespace outboard {

inline std::vector<Function> library_functions() {
  std::vector<Function> functions;
  for (const Function function : all_functions) {
    if (in_library(function.routine)) functions.push_back(function);
  }
  return functions;
}

inline std::string plain_name(Function function) {
  return function.name().data();
}

inline std::string c_type(const Parameter& parameter) {
  constexpr std::array numbers{"float", "double", "outboard_complex_float",
                               "outboard_complex_double"};
  std::string number = numbers[static_cast<std::size_t>(parameter.precision)];
  const std::string qualifier = parameter.written ? "" : "const ";
  switch (parameter.passing) {
    case Passing::letter: return "char";
    case Passing::size: return "int64_t";
    case Passing::number: return number;
    case Passing::array: return qualifier + number + '*';
    case Passing::integers: return qualifier + "int32_t*";
    default: return "int64_t*";
  }
}

// A text for each of the function's parameters, with commas between.
inline std::string each_parameter(Function function,
                                  const std::function<std::string(const Parameter&)>& text_of) {
  std::string list;
  for (const Parameter& parameter : parameters_of(function)) {
    list += (list.empty() ? "" : ", ") + text_of(parameter);
  }
  return list;
}

}  // namespace outboard
