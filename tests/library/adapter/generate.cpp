// Writes the adapter's exported functions. Usage: generate_adapter SOURCE
#include <fstream>

#include "api/prototypes.hpp"

namespace outboard {
namespace {

std::string passed_on(const Parameter& parameter) {
  if (parameter.argument == Argument::result) return "&result";
  const std::string type = parameter.passing == Passing::size ? "int" : c_type(parameter);
  return (parameter.by_address() ? "call.array<" : "call.value<") + type + ">(" +
         std::to_string(parameter.position) + ')';
}

void write_function(std::ostream& out, Function function) {
  const Parameter& last = parameters_of(function).back();
  const bool has_value = last.argument == Argument::result;
  std::string type = has_value ? c_type(last) : "void*";
  type.pop_back();
  std::string declared;
  std::string listed;
  for (std::size_t position = 0; position < row_of(function.routine).arguments.size(); ++position) {
    const std::string name = 'a' + std::to_string(position);
    declared += (position == 0 ? "const void* " : ", const void* ") + name;
    listed += name + ", ";
  }
  out << "extern \"C\" OUTBOARD_API " << type << ' ' << plain_name(function) << "_(" << declared
      << ") {\n  outboard::adapter::Adapted call(" << function.index() << ", {" << listed << "});\n"
      << "  if (call.passes()) return call.pass<" << type << ">();\n"
      << (has_value ? "  " + type + " result{};\n" : "") << "  call.finish(outboard_"
      << plain_name(function) << '(' << each_parameter(function, passed_on) << "));\n"
      << (has_value ? "  return result;\n" : "") << "}\n";
}

}  // namespace
}  // namespace outboard

int main(int count, char** words) {
  if (count != 2) return 2;
  std::ofstream source(words[1]);
  source << "// NOLINTBEGIN\n#include \"library/adapter/adapter.hpp\"\n";
  for (const auto function : outboard::library_functions())
    outboard::write_function(source, function);
  source << "// NOLINTEND\n";
  return source.flush() ? 0 : 1;
}
