// Keeps the program's requests, and turns them into Outboard's shares, memory caps and threads.
#pragma once

#include <functional>

#include "requests.hpp"

namespace outboard::mkl_ao {

Requests current_requests();

// Edits the requests, and puts all of them into effect.
void change_requests(const std::function<void(Requests&)>& edit);

}  // namespace outboard::mkl_ao
