#include "arguments.hpp"

#include <algorithm>
#include <string>

#include "status.hpp"

namespace outboard::cula {
namespace {

[[noreturn]] void refuse(int position, const char* name, const std::string& value,
                         const std::string& rule) {
  throw Failure(culaArgumentError, name + (" is " + value) + ", but must be " + rule, position);
}

}  // namespace

void require_address(int position, const char* name, const void* address) {
  if (address == nullptr) refuse(position, name, "null", "an address");
}

void require_array(int position, const char* name, const void* address, std::int64_t rows,
                   std::int64_t columns) {
  if (rows > 0 && columns > 0) require_address(position, name, address);
}

void require_at_least(int position, const char* name, std::int64_t value, std::int64_t least) {
  if (value >= least) return;
  refuse(position, name, std::to_string(value), "at least " + std::to_string(least));
}

void require_at_most(int position, const char* name, std::int64_t value, std::int64_t most) {
  if (value <= most) return;
  refuse(position, name, std::to_string(value), "at most " + std::to_string(most));
}

void require_matrix(int position, const char* name, const void* address, int rows, int columns,
                    int stride) {
  require_array(position, name, address, rows, columns);
  require_at_least(position + 1, (std::string("ld") + name).c_str(), stride, std::max(1, rows));
}

char require_letter(int position, const char* name, char letter, std::string_view choices) {
  const char upper = letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
  if (choices.find(upper) != std::string_view::npos) return upper;
  const bool printable = letter > ' ' && letter <= '~';
  refuse(position, name, printable ? std::string{'\'', letter, '\''} : std::to_string(letter),
         "one of the letters " + std::string(choices));
}

}  // namespace outboard::cula
