// The arguments of one call to the library: checked, found in memory, and brought to the host if
// that needs them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "api/transfer.hpp"
#include "call/inspection.hpp"
#include "call/parameters.hpp"

namespace outboard::api {

class Operands {
 public:
  // `given` has each array, and the address of each other parameter's value.
  Operands(Function function, std::span<const void* const> given);
  Operands(const Operands&) = delete;
  Operands& operator=(const Operands&) = delete;

  // The call in Fortran's form, with its arrays where they are now, and no workspaces.
  RawCall& raw() { return raw_; }
  std::byte* result() const;

  // Once `raw` has been decoded. Throws for the first argument that is invalid, and otherwise waits
  // for any earlier work that the call's own would not queue behind.
  void accept();
  [[noreturn]] void reject(Argument argument, std::string_view complaint) const;
  // Blames the argument at this position of the Fortran form.
  [[noreturn]] void reject_at(int position) const;

  // The device that holds any arrays, or maps them after `use_mapped`.
  std::optional<std::size_t> holder() const { return holder_; }

  // These change `raw`, and return whether they have. Then it must be decoded again.
  // Gives vectors and matrices in zero-copy memory their addresses on the device.
  bool use_mapped();
  // Replaces the resident arrays that `wanted` picks by copies on the host.
  bool bring_to_host(const std::function<bool(const Parameter&)>& wanted);

  // Returns those copies that the routine writes, and waits for the device unless only the library
  // can see the results.
  void finish();
  const Traffic& traffic() const { return traffic_; }

 private:
  struct Copy {
    const Parameter* parameter;
    std::unique_ptr<std::byte[]> memory;  // NOLINT(modernize-avoid-c-arrays)
  };

  int number_of(const Parameter& parameter) const;
  Placed array_of(const Parameter& parameter) const;
  void check(const Parameter& parameter);
  void point(const Parameter& parameter, std::byte* address, bool resident);

  std::span<const Parameter> parameters_;
  Inspection inspection_;
  RawCall raw_;
  std::array<Place, most_arguments> places_;
  std::optional<std::size_t> holder_;
  bool waits_ = false;
  std::vector<Copy> copies_;
  Traffic traffic_;
};

}  // namespace outboard::api
