#include "devices/catalog.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

namespace outboard {
namespace {

constexpr const char* automatic_kind = "cuda";

}  // namespace

std::filesystem::path library_directory() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&library_directory), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool in_executable = *object->l_name == '\0';
  if (!in_executable) return std::filesystem::path(object->l_name).parent_path();
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
}

Plugin& load_plugin(const std::string& kind) {
  const auto path = library_directory() / fmt::format("liboutboard_device_{}.so", kind);
  if (!std::filesystem::exists(path)) {
    throw DeviceError(
        fmt::format("this build of Outboard has no {} device: {} is missing", kind, path.string()));
  }
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = handle == nullptr ? nullptr : dlsym(handle, "outboard_device_plugin");
  if (entry == nullptr) throw DeviceError(fmt::format("cannot load a device: {}", dlerror()));
  return *reinterpret_cast<decltype(&outboard_device_plugin)>(entry)();
}

std::vector<DeviceChoice> automatic_devices() {
  const int count = load_plugin(automatic_kind).count();
  std::vector<DeviceChoice> choices;
  choices.reserve(count);
  for (int index = 0; index < count; ++index) choices.push_back({automatic_kind, index});
  return choices;
}

DeviceChoice preferred_device(const std::vector<DeviceChoice>& named) {
  return named.empty() ? DeviceChoice{automatic_kind} : named.front();
}

void require_device(const DeviceChoice& choice) {
  const int count = load_plugin(choice.kind).count();
  if (choice.index < count) return;
  throw DeviceError(fmt::format("this machine has {} {} device{}, numbered from 0", count,
                                choice.kind, count == 1 ? "" : "s"));
}

}  // namespace outboard
