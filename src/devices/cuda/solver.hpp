#pragma once

#include <memory>

#include "devices/cuda/context.hpp"
#include "devices/solver.hpp"

namespace outboard::cuda {

std::unique_ptr<Solver> make_solver(const Context& context, Scratch& scratch);

}  // namespace outboard::cuda
