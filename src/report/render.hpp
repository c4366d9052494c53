#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "report/ledger.hpp"
#include "system/rank.hpp"

namespace outboard {

// `obstacle` is a known cause, if any, for a program's calls to escape us.
std::string render_table(const Ledger& ledger, const std::string& obstacle);
std::string render_json(const Ledger& ledger, const std::optional<Rank>& rank, bool on_one_line);

// Such as "1.5 GiB".
std::string readable_bytes(std::int64_t bytes);

}  // namespace outboard
