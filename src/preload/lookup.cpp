#include "preload/lookup.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "engine/entry.hpp"

namespace outboard::preload {
namespace {

constexpr int none = -1;

// The loaded objects by position, the program first. Valid only inside each_object.
class LoadOrder {
 public:
  explicit LoadOrder(const char* symbol) {
    each_object([&](const dl_phdr_info&) { return ++size_ == 0; });
    nodes_ = static_cast<Node*>(allocate(size_ * sizeof(Node)));
    int position = 0;
    each_object([&](const dl_phdr_info& info) {
      const ElfObject object(info);
      const bool defines =
          position > 0 && object.find(symbol) != nullptr && object.find(interposer_mark) == nullptr;
      new (nodes_ + position) Node{object, defines};
      return ++position == size_;
    });
  }
  ~LoadOrder() { std::free(nodes_); }
  LoadOrder(const LoadOrder&) = delete;
  LoadOrder& operator=(const LoadOrder&) = delete;

  int size() const { return size_; }
  const ElfObject& operator[](int position) const { return nodes_[position].object; }
  bool defines(int position) const { return nodes_[position].defines; }

  template <typename Test>
  int first(Test test) const {
    for (int position = 0; position < size_; ++position) {
      if (test(position)) return position;
    }
    return none;
  }

  int holding(const void* address) const {
    return first([&](int position) { return nodes_[position].object.holds(address); });
  }

  // The program, or the object whose dlopen brought this one in. Its scope is this one's too.
  int root_of(int position) const {
    const int parent =
        first([&](int other) { return other == position || needs(other, position); });
    return parent == position ? position : root_of(parent);
  }

  // Breadth first through the dependencies, as the loader searches.
  int definer_in_scope(int root) {
    nodes_[root].queued = true;
    for (int next = root, last = root; next != none; next = nodes_[next].next) {
      if (defines(next)) return next;
      for (int index = 0; const char* name = nodes_[next].object.dependency(index); ++index) {
        const int found = named(name);
        if (found == none || nodes_[found].queued) continue;
        nodes_[found].queued = true;
        last = nodes_[last].next = found;
      }
    }
    return none;
  }

 private:
  struct Node {
    ElfObject object;
    bool defines;
    bool queued = false;
    int next = none;
  };

  // The loader takes a link to a file that it has loaded for that object, and keeps the link's name
  // to itself. Under conda, libblas.so.3, libcblas.so.3 and liblapack.so.3 are links to one file.
  int named(const char* name) const {
    int found = first([&](int other) { return nodes_[other].object.answers_to(name); });
    for (int neighbour = 0; neighbour < size_ && found == none; ++neighbour) {
      const char* beside = nodes_[neighbour].object.path();
      const char* slash = std::strrchr(beside, '/');
      if (slash == nullptr) continue;
      std::array<char, PATH_MAX> link;
      std::snprintf(link.data(), link.size(), "%.*s/%s", static_cast<int>(slash - beside), beside,
                    name);
      found = loaded_from(*name == '/' ? name : link.data());
    }
    return found;
  }

  int loaded_from(const char* path) const {
    struct stat wanted {};
    if (stat(path, &wanted) != 0) return none;
    return first([&](int position) {
      struct stat file {};
      return stat(nodes_[position].object.path(), &file) == 0 && file.st_dev == wanted.st_dev &&
             file.st_ino == wanted.st_ino;
    });
  }

  bool needs(int user, int used) const {
    for (int index = 0; const char* name = nodes_[user].object.dependency(index); ++index) {
      if (nodes_[used].object.answers_to(name)) return true;
    }
    return false;
  }

  Node* nodes_ = nullptr;
  int size_ = 0;
};

// Returns whether the answer holds whatever the global scope defines. `global` is that definition,
// or null if there is none or it is not known yet.
bool choose(LoadOrder& loaded, const void* caller, const void* global, Providers& providers) {
  const auto settle = [&](int position) { providers = {{loaded[position]}, 1, false}; };
  const int calling = loaded.holding(caller);
  const int root = calling == none ? loaded.size() : loaded.root_of(calling);
  const int own = calling == none ? none : loaded.definer_in_scope(root);
  const int earliest = loaded.first([&](int position) { return loaded.defines(position); });
  // What was loaded at the start is all global, in the order of loading.
  if (own != none && (root == 0 || own == earliest)) {
    settle(earliest);
    return true;
  }
  // The global scope wins, unless it gained its definition only after the caller was bound.
  // A second interposer is no definition.
  const int holder = loaded.holding(global);
  const int everyones = holder != none && loaded.defines(holder) ? holder : none;
  if (own != none || everyones != none) {
    settle(everyones != none && (own == none || everyones < root) ? everyones : own);
    return earliest > root;
  }
  // Whatever loaded the caller came shortly before it, so the search goes backward first.
  providers = {};
  for (int step = 0; step < loaded.size() && providers.count < providers.objects.size(); ++step) {
    const int position = step < root ? root - 1 - step : step;
    if (loaded.defines(position)) providers.objects[providers.count++] = loaded[position];
  }
  return providers.count <= 1;
}

}  // namespace

Providers find_providers(const char* symbol, const void* caller) {
  Providers providers;
  const auto search = [&](const void* global) {
    bool final = false;
    each_object([&](const dl_phdr_info&) {
      LoadOrder loaded(symbol);
      final = choose(loaded, caller, global, providers);
      return true;
    });
    return final;
  };
  // Only the loader knows which objects were opened with RTLD_GLOBAL.
  if (!search(nullptr)) {
    search(dlsym(RTLD_NEXT, symbol));
    dlerror();  // a failed look-up of ours is not the program's
  }
  return providers;
}

void* allocate(std::size_t bytes) {
  if (void* memory = std::malloc(bytes)) return memory;
  std::fputs("outboard: out of memory\n", stderr);
  std::abort();
}

}  // namespace outboard::preload
