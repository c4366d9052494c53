// Random operands, and the comparison of results.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace bench {

// Between -1 and 1, never 0, and different at each call.
void fill_randomly(std::span<double> values);
std::vector<double> random_values(std::size_t count);

// Complains unless the two agree in norm to within rounding. NaN never agrees.
void compare_results(const std::string& work, std::span<const double> ours,
                     std::span<const double> theirs);

}  // namespace bench
