#include "api/operands.hpp"

#include <fmt/format.h>

#include "api/devices.hpp"
#include "api/status.hpp"
#include "plan/threshold.hpp"

namespace outboard::api {
namespace {

// The host's libraries count in 32 bits.
constexpr std::int64_t largest_size = INT32_MAX;

std::int64_t size_at(const void* address) {
  return read_size(address, IntegerWidth::wide);
}

bool is_vector_operand(const Parameter& parameter) {
  using enum Argument;
  const Argument argument = parameter.argument;
  return argument == a || argument == packed || argument == x || argument == y;
}

std::string text_of(const Parameter& parameter, const void* value) {
  if (parameter.passing == Passing::size) return std::to_string(size_at(value));
  if (parameter.passing == Passing::number) {
    return is_single(parameter.precision) ? fmt::format("{}", *static_cast<const float*>(value))
                                          : fmt::format("{}", *static_cast<const double*>(value));
  }
  const char letter = *static_cast<const char*>(value);
  return letter >= ' ' && letter <= '~' ? fmt::format("'{}'", letter) : std::to_string(int{letter});
}

}  // namespace

Operands::Operands(Function function, std::span<const void* const> given)
    : parameters_(parameters_of(function)), raw_{.function = function, .inspection = &inspection_} {
  for (std::size_t index = 0; index < given.size(); ++index) {
    const Parameter& parameter = parameters_[index];
    const int position = parameter.position;
    raw_.arguments[position] = given[index];
    if (parameter.passing == Passing::size) {
      const std::int64_t size = size_at(given[index]);
      if (size > largest_size || size < -largest_size)
        reject(parameter.argument, fmt::format("is {}, and sizes must be below 2^31", size));
    }
    if (!parameter.by_address() || given[index] == nullptr) continue;
    const Place& place = places_[position] = heap().locate(given[index]);
    point(parameter, place.host_address, place.resident());
  }
  const Parameter& last = parameters_.back();
  if (last.argument != Argument::result) return;
  const Precision type = last.passing == Passing::index ? Precision::d : last.precision;
  inspection_.arrays[last.position] = {result(), 1, 1, 1, type};
}

std::byte* Operands::result() const {
  const Parameter& last = parameters_.back();
  if (last.argument != Argument::result) return nullptr;
  return static_cast<std::byte*>(const_cast<void*>(raw_.arguments[last.position]));
}

int Operands::number_of(const Parameter& parameter) const {
  return static_cast<int>(&parameter - parameters_.data()) + 1;
}

// As the program has it.
Placed Operands::array_of(const Parameter& parameter) const {
  Placed array{inspection_.arrays[parameter.position], places_[parameter.position]};
  array.view.data = array.place.host_address;
  return array;
}

void Operands::point(const Parameter& parameter, std::byte* address, bool resident) {
  raw_.arguments[parameter.position] = address;
  inspection_.resident[parameter.position] = resident;
}

void Operands::reject(Argument argument, std::string_view complaint) const {
  const auto parameter =
      std::find_if(parameters_.begin(), parameters_.end(),
                   [&](const Parameter& each) { return each.argument == argument; });
  reject_argument(number_of(*parameter), parameter->name, complaint);
}

void Operands::reject_at(int position) const {
  for (const Parameter& parameter : parameters_) {
    if (parameter.position != position) continue;
    const std::int64_t rows = position > 0 ? inspection_.arrays[position - 1].rows : 0;
    if (parameter.by_address()) reject(parameter.argument, "holds a value that LAPACK refuses");
    const std::string value = text_of(parameter, raw_.arguments[position]);
    reject(
        parameter.argument,
        parameter.name.starts_with("ld")
            ? fmt::format("is {}, and must be at least {}", value, std::max<std::int64_t>(rows, 1))
            : fmt::format("is {}, which the routine does not allow there", value));
  }
  throw std::logic_error(fmt::format("the host's LAPACK refused its argument {}", position + 1));
}

void Operands::check(const Parameter& parameter) {
  const Placed array = array_of(parameter);
  const Matrix& view = array.view;
  if (view.data == nullptr) reject(parameter.argument, "is null");
  const std::int64_t element = element_bytes(view.precision);  // a power of two
  if (saturating_product(view.columns, view.stride, element) > INT64_MAX / 2)
    reject(parameter.argument, "is too large to exist");
  const bool one_dimension = parameter.argument != Argument::a && is_vector_operand(parameter);
  if (one_dimension && view.extent_bytes() > largest_size * element)
    reject(parameter.argument, "spans 2^31 elements or more");
  require_room(array, number_of(parameter), parameter.name);
  if (!array.place.resident()) return;
  if ((reinterpret_cast<std::uintptr_t>(view.data) & (element - 1)) != 0)
    reject(parameter.argument, "is on a device, and not aligned to the size of its elements");
  if (holder_ && holder_ != array.place.device) {
    reject(parameter.argument,
           fmt::format("is on device {}, and an earlier one on device {}; copy it there first",
                       array.place.device, *holder_));
  }
  holder_ = array.place.device;
  waits_ = waits_ || array.place.foreign;
}

void Operands::accept() {
  if (inspection_.culprit < static_cast<int>(most_arguments)) reject_at(inspection_.culprit);
  bool any_on_host = false;
  for (const Parameter& parameter : parameters_) {
    if (!parameter.by_address() || inspection_.arrays[parameter.position].empty()) continue;
    check(parameter);
    any_on_host = any_on_host || !inspection_.resident[parameter.position];
  }
  if (any_on_host) settle_copies();
  if (waits_ && holder_) started_device(*holder_).synchronize();
}

bool Operands::use_mapped() {
  bool changed = false;
  for (const Parameter& parameter : parameters_) {
    const Place& place = places_[parameter.position];
    if (place.kind != OUTBOARD_ZERO_COPY || !is_vector_operand(parameter)) continue;
    const bool aligned = reinterpret_cast<std::uintptr_t>(place.device_address) %
                             element_bytes(parameter.precision) ==
                         0;
    if (!aligned || holder_.value_or(place.device) != place.device) continue;
    point(parameter, place.device_address, true);
    holder_ = place.device;
    waits_ = changed = true;
  }
  return changed;
}

bool Operands::bring_to_host(const std::function<bool(const Parameter&)>& wanted) {
  bool changed = false;
  for (const Parameter& parameter : parameters_) {
    if (!inspection_.resident[parameter.position] || !wanted(parameter)) continue;
    changed = true;
    const Placed array = array_of(parameter);
    if (!array.place.resident() || array.view.empty()) {
      point(parameter, array.view.data, false);
      continue;
    }
    // With the same stride, so that no other argument changes. The padding is never touched.
    Matrix copy = array.view;
    copy.data = copies_
                    .emplace_back(Copy{&parameter,
                                       decltype(Copy::memory)(new std::byte[copy.extent_bytes()])})
                    .memory.get();
    transfer({copy}, array, Completion::now);
    traffic_.from_device += copy.bytes();
    traffic_.to_device += parameter.written ? copy.bytes() : 0;
    point(parameter, copy.data, false);
  }
  if (inspection_.resident.none()) holder_.reset();
  return changed;
}

void Operands::finish() {
  for (const auto& [parameter, memory] : copies_) {
    if (!parameter->written) continue;
    const Placed array = array_of(*parameter);
    Matrix copy = array.view;
    copy.data = memory.get();
    transfer(array, {copy}, Completion::now);
  }
  if (waits_ && holder_) started_device(*holder_).wait();
}

}  // namespace outboard::api
