#include "preload/loader.hpp"

#include <dlfcn.h>

#include <atomic>
#include <climits>
#include <cstring>

namespace outboard::preload {
namespace {

bool holds(const ElfW(Phdr) & segment, const dl_phdr_info& object, const void* address) {
  const std::uintptr_t begin = object.dlpi_addr + segment.p_vaddr;
  return segment.p_type == PT_LOAD &&
         reinterpret_cast<std::uintptr_t>(address) - begin < segment.p_memsz;
}

// Visits the objects in the order they were loaded, until `visit` returns true. The loader holds a
// lock meanwhile, so `visit` must not call it.
template <typename Visit>
void each_object(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* object, std::size_t,
                     void* context) { return (*static_cast<Visit*>(context))(*object) ? 1 : 0; },
                  &visit);
}

// Counts the objects loaded before the one that holds `address`, or all if none does.
int load_position(const void* address, AddressRange* range = nullptr) {
  int position = 0;
  each_object([&](const dl_phdr_info& object) {
    for (int index = 0; index < object.dlpi_phnum; ++index) {
      const ElfW(Phdr)& segment = object.dlpi_phdr[index];
      if (!holds(segment, object, address)) continue;
      const std::uintptr_t begin = object.dlpi_addr + segment.p_vaddr;
      if (range != nullptr) *range = {begin, begin + segment.p_memsz};
      return true;
    }
    ++position;
    return false;
  });
  return position;
}

// What the object with this name finds among itself and its dependencies. The program's own scope
// is skipped: it begins with us.
void* definition_in_scope(const char* object_name, const char* symbol) {
  void* handle = *object_name == '\0' ? nullptr : dlopen(object_name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* address = dlsym(handle, symbol);
  close_handle(handle);
  const bool ours = object_at(address) == object_at(reinterpret_cast<void*>(&object_at));
  return ours ? nullptr : address;
}

void* definition_in_scope(int position, const char* symbol) {
  char name[PATH_MAX] = "";  // NOLINT(modernize-avoid-c-arrays)
  each_object([&](const dl_phdr_info& object) {
    if (position-- > 0) return false;
    std::strncat(name, object.dlpi_name, sizeof name - 1);
    return true;
  });
  return definition_in_scope(name, symbol);
}

// For a caller that names no BLAS among its dependencies, or that we cannot see because it jumped
// to us. Whatever loaded it came shortly before, so the search goes backward from it first.
void* nearest_definition(const char* symbol, int caller) {
  const int objects = load_position(nullptr);
  for (int step = 0; step < objects; ++step) {
    const int position = step < caller ? caller - 1 - step : step;
    if (void* address = definition_in_scope(position, symbol)) return address;
  }
  return nullptr;
}

}  // namespace

link_map* object_at(const void* address) {
  Dl_info info{};
  void* object = nullptr;
  return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(object)
                                                                : nullptr;
}

AddressRange segment_at(const void* address) {
  constexpr std::uintptr_t page = 4096;
  const std::uintptr_t begin = reinterpret_cast<std::uintptr_t>(address) / page * page;
  AddressRange range{begin, begin + page};
  load_position(address, &range);
  return range;
}

void* original_definition(const char* symbol, const void* caller) {
  const link_map* object = object_at(caller);
  void* global = dlsym(RTLD_NEXT, symbol);
  void* own = object == nullptr ? nullptr : definition_in_scope(object->l_name, symbol);
  if (global == nullptr) {
    return own != nullptr ? own : nearest_definition(symbol, load_position(caller));
  }
  if (own == nullptr) return global;
  // The global scope wins, unless it gained its definition only after the caller was bound.
  const int position = load_position(global);
  return position < load_position(caller) || position < load_position(own) ? global : own;
}

void* keep_loaded(const link_map* object) {
  return *object->l_name == '\0' ? nullptr : dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
}

int close_handle(void* handle) {
  static std::atomic<void*> next;
  if (next == nullptr) next = dlsym(RTLD_NEXT, "dlclose");
  return reinterpret_cast<int (*)(void*)>(next.load())(handle);
}

}  // namespace outboard::preload
