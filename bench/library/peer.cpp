#include "peer.hpp"

#include <dlfcn.h>
#include <cstdlib>
#include <stdexcept>

namespace bench {

void* open_library(const std::string& name, int version) {
  const std::string file = "lib" + name + ".so." + std::to_string(version);
  std::vector<std::string> paths{file};
  const char* home = std::getenv("CUDA_HOME");
  for (const char* root : {home, OUTBOARD_CUDA_ROOT, "/usr/local/cuda"}) {
    if (root == nullptr) continue;
    for (const char* folder : {"/lib64/", "/lib/"}) {
      paths.push_back(root + (folder + file));
    }
  }
  for (const std::string& path : paths) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  }
  throw std::runtime_error(file + " could not be loaded; set CUDA_HOME to the toolkit's folder");
}

void* find_function(void* library, const char* name) {
  if (void* address = dlsym(library, name)) return address;
  throw std::runtime_error(dlerror());
}

void throw_status(const char* function, int status) {
  throw std::runtime_error(function + (" returned status " + std::to_string(status)));
}

Owned<double> Peer::device_memory(std::size_t count) const {
  void* address = nullptr;
  device_allocate(&address, count * sizeof(double));
  return own(static_cast<double*>(address), device_free);
}

Owned<double> Peer::host_memory(std::size_t count, unsigned flags) const {
  void* address = nullptr;
  host_allocate(&address, count * sizeof(double), flags);
  return own(static_cast<double*>(address), host_free);
}

}  // namespace bench
