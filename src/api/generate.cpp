// Writes outboard/routines.h and its definitions from the table of routines.
// Usage: generate_routines HEADER SOURCE
#include <fstream>

#include "api/prototypes.hpp"

namespace outboard {
namespace {

constexpr const char* preamble =
    R"(// Generated from Outboard's table of routines. Include outboard/outboard.h, not this file.
//
// Each routine is BLAS's or LAPACK's, with that one's arguments in their order, except that letters,
// sizes and scalars go by value, there are no workspaces and no info, and a function's value is
// stored at `result`. Matrices are column-major; pivots and indices count from 1.
#ifndef OUTBOARD_ROUTINES_H
#define OUTBOARD_ROUTINES_H

#ifdef __cplusplus
extern "C" {
#endif
)";

std::string declarations(Function function) {
  return each_parameter(function, [](const Parameter& parameter) {
    return c_type(parameter) + ' ' + std::string(parameter.name);
  });
}

std::string c_signature(Function function) {
  return "outboard_status outboard_" + plain_name(function) + '(' + declarations(function) + ')';
}

std::string overload(Function function) {
  const std::string name(function.routine == Routine::iamax    ? "iamax"
                         : function.routine == Routine::sdsdot ? "sdsdot"
                                                               : row_of(function.routine).name);
  return "inline outboard_status " + name + '(' + declarations(function) + ") { return outboard_" +
         plain_name(function) + '(' +
         each_parameter(function, [](const Parameter& each) { return std::string(each.name); }) +
         "); }\n";
}

void write_header(std::ostream& out) {
  out << preamble;
  Routine previous = Routine::gemm_batch;
  for (const Function function : library_functions()) {
    if (function.routine != previous) out << '\n';
    previous = function.routine;
    out << "OUTBOARD_API " << c_signature(function) << ";\n";
  }
  out << "\n#ifdef __cplusplus\n}\n\n"
         "// The same without the letter of the precision, for Outboard's own C++ headers.\n"
         "namespace outboard_overloads {\n";
  for (const Function function : library_functions()) out << overload(function);
  out << "}\n#endif\n\n#endif\n";
}

void write_source(std::ostream& out) {
  out << "#include \"api/routine.hpp\"\n";
  for (const Function function : library_functions()) {
    out << c_signature(function) << " {\n  return outboard::api::call_routine(" << function.index()
        << ", {"
        << each_parameter(function,
                          [](const Parameter& each) {
                            return (each.by_address() ? "" : "&") + std::string(each.name);
                          })
        << "});\n}\n";
  }
}

}  // namespace
}  // namespace outboard

int main(int count, char** words) {
  if (count != 3) return 2;
  std::ofstream header(words[1]);
  std::ofstream source(words[2]);
  outboard::write_header(header);
  outboard::write_source(source);
  return header.flush() && source.flush() ? 0 : 1;
}
