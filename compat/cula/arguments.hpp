// Checks for the arguments that do not go to Outboard. Positions count from 1.
#pragma once

#include <cstdint>
#include <string_view>

namespace outboard::cula {

void require_address(int position, const char* name, const void* address);
// An array without elements may be null.
void require_array(int position, const char* name, const void* address, std::int64_t rows,
                   std::int64_t columns = 1);
void require_at_least(int position, const char* name, std::int64_t value, std::int64_t least);
void require_at_most(int position, const char* name, std::int64_t value, std::int64_t most);
// The array at `position`, and its leading dimension after it.
void require_matrix(int position, const char* name, const void* address, int rows, int columns,
                    int stride);
// Takes either case, and gives the upper.
char require_letter(int position, const char* name, char letter, std::string_view choices);

}  // namespace outboard::cula
