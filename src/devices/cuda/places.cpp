#include "devices/cuda/places.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "system/loaded_objects.hpp"
#include "system/variables.hpp"

namespace outboard::cuda {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

bool is_python(const fs::path& executable) {
  return executable.filename().string().starts_with("python");
}

// CUDA 13's wheels share a folder, and CUDA 12's have one each.
constexpr std::array wheel_parts{"cu13", "cublas", "cusolver", "cusparse", "nvjitlink"};

bool is_of_wheel(const fs::path& folder) {
  return std::ranges::any_of(wheel_parts, [&](const std::string& part) {
    return folder.string().ends_with("/nvidia/" + part + "/lib");
  });
}

std::vector<fs::path> wheel_folders(const fs::path& packages) {
  std::vector<fs::path> folders;
  folders.reserve(wheel_parts.size());
  for (const char* part : wheel_parts) {
    folders.push_back(packages / "nvidia" / part / "lib");
  }
  return folders;
}

// That of PyTorch or CuPy. An upgrade leaves the earlier release's wheels, so there may be both.
int release_in_use(const fs::path& packages) {
  std::ifstream file(packages / "torch/version.py");
  for (std::string line; std::getline(file, line);) {
    const std::size_t quote = line.find_first_of("'\"");  // cuda: Optional[str] = '12.8'
    if (line.starts_with("cuda") && quote != std::string::npos) return std::atoi(&line[quote + 1]);
  }
  constexpr std::string_view stem = "cupy_cuda";  // cupy_cuda12x-13.6.0.dist-info
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(packages, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(stem)) return std::atoi(&name[stem.size()]);
  }
  return 0;
}

// As one that was made with --system-site-packages does.
bool sees_base_packages(const fs::path& environment) {
  std::ifstream file(environment / "pyvenv.cfg");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("include-system-site-packages"))
      return strcasestr(line.c_str(), "true") != nullptr;
  }
  return false;
}

class PlaceList {
 public:
  // A relative path means nothing once the program has changed its directory, and would let a
  // folder of data supply code.
  void add_wheels(const fs::path& packages) {
    if (!packages.is_absolute()) return;
    const fs::path real = resolved(packages);
    if (real.empty() || !is_there(real / "nvidia")) return;
    add({"NVIDIA's wheels", wheel_folders(real), release_in_use(real)});
  }

  void add_toolkit(const fs::path& root, const char* origin) {
    if (!root.empty()) add({origin, {root / "lib64", root / "lib"}});
  }

  // `executable` is as it was started: following a link would leave its virtual environment.
  void add_python(const fs::path& executable) {
    if (!executable.is_absolute() || !is_python(executable)) return;
    const fs::path real = resolved(executable);
    if (real.empty()) return;
    const fs::path environment = resolved(executable.parent_path()).parent_path();
    if (is_there(environment / "pyvenv.cfg")) {
      add_prefix(environment, real.filename());
      if (!sees_base_packages(environment)) return;
    }
    add_user_packages(real.filename());
    add_prefix(real.parent_path().parent_path(), real.filename());
  }

  void add_conda(const fs::path& prefix) {
    if (is_there(prefix / "conda-meta")) add_toolkit(prefix, "the conda environment");
  }

  // A Python that is embedded, was started by a relative path or has changed its own path is known
  // by the modules that it has.
  void add_loaded_modules() {
    std::vector<std::string> objects;
    each_object([&](const dl_phdr_info& object) {
      objects.emplace_back(object.dlpi_name);
      return false;
    });
    std::string last;
    for (const std::string& object : objects) {
      constexpr std::string_view ending = "-packages/";
      const std::size_t found = object.find(ending);
      if (found == std::string::npos || (!last.empty() && object.starts_with(last))) continue;
      last = object.substr(0, found + ending.size());
      add_wheels(last);
    }
  }

  void add(Place place) {
    const auto is_same = [&](const Place& other) { return other.folders == place.folders; };
    if (std::ranges::none_of(places_, is_same)) places_.push_back(std::move(place));
  }

  std::vector<Place> take() { return std::move(places_); }

 private:
  void add_prefix(const fs::path& prefix, const std::string& python) {
    std::error_code ignored;
    for (const char* libraries : {"local/lib", "lib"}) {
      for (const auto& entry : fs::directory_iterator(prefix / libraries, ignored)) {
        // Such as python3.12, of which a copied executable's name has only the start.
        if (!entry.path().filename().string().starts_with(python)) continue;
        add_wheels(entry.path() / "site-packages");
        add_wheels(entry.path() / "dist-packages");
      }
    }
    add_conda(prefix);
  }

  void add_user_packages(const fs::path& python) {
    if (!variable_text("PYTHONNOUSERSITE").empty()) return;
    fs::path base = variable_text("PYTHONUSERBASE");
    if (base.empty()) base = fs::path(variable_text("HOME")) / ".local";
    if (base.is_absolute()) add_wheels(base / "lib" / python / "site-packages");
  }

  std::vector<Place> places_;
};

// In a wheel this file is PACKAGES/outboard/lib/NAME.
fs::path own_packages() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&own_packages), &info);
  const fs::path package = fs::path(info.dli_fname).parent_path().parent_path();
  return is_there(package / "__init__.py") ? package.parent_path() : "";
}

}  // namespace

fs::path Place::find(const std::string& file, int release) const {
  for (const fs::path& folder : folders) {
    const bool is_shared = folder.parent_path().filename() == "cu13";
    if (is_of_wheel(folder) && is_shared != (release == 13)) continue;
    if (is_there(folder / file)) return folder / file;
  }
  return {};
}

std::vector<Place> places_to_search(const fs::path& program) {
  if (const fs::path named = variable_text(place_variable); !named.empty()) {
    Place place{place_variable, wheel_folders(named), release_in_use(named)};
    place.folders.insert(place.folders.begin(), {named, named / "lib64", named / "lib"});
    return {place};
  }
  PlaceList list;
  std::istringstream entries(variable_text("PYTHONPATH"));
  for (std::string entry; std::getline(entries, entry, ':');) list.add_wheels(entry);
  if (program.empty()) {
    // The first names a script's interpreter, and the second a Python that was found on PATH.
    list.add_python(program_invocation_name);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (const auto* file = reinterpret_cast<const char*>(getauxval(AT_EXECFN)))
      list.add_python(file);
    list.add_loaded_modules();
    if (const fs::path own = resolved("/proc/self/exe"); is_python(own))
      list.add_conda(own.parent_path().parent_path());
  } else {
    list.add_python(resolved(".") / program);
  }
  list.add_wheels(own_packages());
  list.add({loaders_path, {}});
  list.add_toolkit(variable_text("CUDA_HOME"), "the system, by CUDA_HOME");
  list.add_toolkit(variable_text("CUDA_PATH"), "the system, by CUDA_PATH");
  list.add_toolkit(OUTBOARD_CUDA_ROOT, "the toolkit that Outboard was built with");
  list.add_toolkit("/usr/local/cuda", "the system");
  list.add_toolkit("/opt/cuda", "the system");
  return list.take();
}

Place place_around(const fs::path& library, std::string origin) {
  const fs::path folder = resolved(library.parent_path());
  if (!is_of_wheel(folder)) return {std::move(origin), {folder}};
  return {std::move(origin), wheel_folders(folder.parent_path().parent_path().parent_path())};
}

}  // namespace outboard::cuda
