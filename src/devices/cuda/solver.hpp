#pragma once

#include <memory>

#include "devices/cuda/context.hpp"
#include "devices/device.hpp"

namespace outboard::cuda {

std::unique_ptr<Solver> make_solver(Device& device, const Context& context, Scratch& scratch);

}  // namespace outboard::cuda
