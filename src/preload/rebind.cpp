// For a process that loads the interposer late: turns the references that the loader has already
// bound to a BLAS toward us, as if we had been preloaded.
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "preload/elf_object.hpp"
#include "preload/lookup.hpp"

namespace outboard::preload {
namespace {

// Only if we would forward the caller's calls to the very function that it has now. A reference
// that is still to be bound lazily fails this test, and the loader will find us for it.
bool keeps_its_blas(const Reference& reference, const void* current) {
  const Providers providers = find_providers(reference.symbol, static_cast<void*>(reference.slot));
  return providers.count == 1 && providers.objects[0].find(reference.symbol) == current;
}

// Ours forwards to libc's, which would cut out any other interposer.
bool dlclose_is_libcs() {
  return dlsym(RTLD_DEFAULT, "dlclose") == dlsym(RTLD_NEXT, "dlclose");
}

void rebind(const ElfObject& object, const ElfObject& interposer) {
  for (std::size_t index = 0, count = object.relocation_count(); index < count; ++index) {
    const Reference reference = object.reference(index);
    void* ours = reference.slot == nullptr ? nullptr : interposer.find(reference.symbol);
    if (ours == nullptr) continue;
    void* current = std::atomic_ref(*reference.slot).load();
    if (current == ours) continue;
    const bool is_dlclose = std::strcmp(reference.symbol, "dlclose") == 0;
    if (is_dlclose ? dlclose_is_libcs() : keeps_its_blas(reference, current)) {
      reference.replace(current, ours);
    }
  }
}

// Opening an object waits until the loader has finished with it, and keeps it from being unloaded.
void rebind_path(const char* path, const ElfObject& interposer) {
  void* handle = dlopen(*path == '\0' ? nullptr : path, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return;
  link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0) {
    const ElfObject object = object_at(map->l_ld);
    if (object != interposer) rebind(object, interposer);
  }
  dlclose(handle);
}

// The paths of the loaded objects, ended by a null. The caller frees them and the list.
char** loaded_paths() {
  char** paths = nullptr;
  each_object([&](const dl_phdr_info&) {
    std::size_t count = 0;
    each_object([&](const dl_phdr_info&) { return ++count == 0; });
    char** next = paths = static_cast<char**>(allocate((count + 1) * sizeof(char*)));
    each_object(
        [&](const dl_phdr_info& info) { return (*next++ = strdup(info.dlpi_name)) == nullptr; });
    *next = nullptr;
    return true;
  });
  return paths;
}

}  // namespace
}  // namespace outboard::preload

extern "C" [[gnu::visibility("default")]] void outboard_rebind() {
  using namespace outboard::preload;
  // One thread must not protect a page that another is about to write.
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  const ElfObject interposer = object_at(&mutex);
  char** paths = loaded_paths();
  for (char** path = paths; *path != nullptr; ++path) {
    rebind_path(*path, interposer);
    std::free(*path);
  }
  std::free(static_cast<void*>(paths));
  dlerror();  // a failed look-up of ours is not the program's
  pthread_mutex_unlock(&mutex);
}
