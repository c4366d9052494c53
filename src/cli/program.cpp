#include "cli/program.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "preload/naming.hpp"

namespace outboard::cli {
namespace {

namespace fs = std::filesystem;

fs::path find_executable(const std::string& name) {
  const auto runnable = [](const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) return runnable(name) ? name : "";
  const char* search = std::getenv("PATH");
  std::istringstream folders(search == nullptr ? "/bin:/usr/bin" : search);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (runnable(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  return {};
}

// Follows "#!" lines, through env too, as deep as the kernel does.
fs::path final_executable(fs::path path) {
  for (int depth = 0; depth < 5; ++depth) {
    std::array<char, 256> line{};
    std::ifstream(path).get(line.data(), line.size());
    if (!std::string_view(line.data()).starts_with("#!")) break;
    std::istringstream words(line.data() + 2);
    std::string word;
    words >> word;
    if (fs::path(word).filename() == "env") {
      while (words >> word && (word.starts_with('-') || word.find('=') != std::string::npos)) {
      }
    }
    path = find_executable(word);
  }
  return path;
}

// What lies past the end of the file reads as zeros.
template <typename Record>
Record read_at(std::ifstream& file, std::uint64_t offset) {
  Record record{};
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

bool has_interpreter(std::ifstream& file, const Elf64_Ehdr& header) {
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = read_at<Elf64_Phdr>(file, header.e_phoff + index * sizeof(Elf64_Phdr));
    if (segment.p_type == PT_INTERP) return true;
  }
  return false;
}

std::set<std::string> served_names() {
  std::set<std::string> names;
  for (const preload::NamingRow& naming : preload::namings) {
    for (const Function function : intercepted_functions) {
      if (is_lapack(function.routine) && naming.convention == Convention::cblas) continue;
      names.insert(fmt::format("{}{}{}", naming.prefix, function.name().data(), naming.suffix));
    }
  }
  return names;
}

void find_blas_symbols(std::ifstream& file, const Elf64_Ehdr& header, Inspection& inspection) {
  const std::set<std::string> served = served_names();
  const auto section = [&](std::uint64_t index) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto contents = [&](const Elf64_Shdr& of) {
    std::string bytes(std::min(of.sh_size, fs::file_size(inspection.path)), '\0');
    file.clear();
    file.seekg(static_cast<std::streamoff>(of.sh_offset));
    file.read(bytes.data(), std::ssize(bytes));
    return bytes;
  };
  std::set<std::string> imported;
  std::set<std::string> built_in;
  for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_DYNSYM && table.sh_type != SHT_SYMTAB) continue;
    const std::string names = contents(section(table.sh_link));
    const std::string symbols = contents(table);
    for (std::size_t at = 0; at + sizeof(Elf64_Sym) <= symbols.size(); at += sizeof(Elf64_Sym)) {
      Elf64_Sym symbol{};
      std::memcpy(&symbol, &symbols[at], sizeof symbol);
      const char* name = names.c_str() + std::min<std::size_t>(symbol.st_name, names.size());
      if (served.contains(name)) (symbol.st_shndx == SHN_UNDEF ? imported : built_in).insert(name);
    }
  }
  inspection.imported.assign(imported.begin(), imported.end());
  inspection.built_in.assign(built_in.begin(), built_in.end());
}

bool changes_identity(const fs::path& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid());
}

}  // namespace

Inspection inspect_program(const std::string& name) {
  Inspection inspection;
  inspection.path = final_executable(find_executable(name));
  std::ifstream file(inspection.path, std::ios::binary);
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return inspection;

  const auto obstacle = [&](std::string_view text) {
    inspection.obstacle = fmt::format("{} {}.", inspection.path.string(), text);
    return inspection;
  };
  if (header.e_ident[EI_CLASS] != ELFCLASS64) {
    return obstacle("is a 32-bit program; build it for 64 bits");
  }
  if (!has_interpreter(file, header)) {
    return obstacle("is linked statically, so nothing can be preloaded; link it dynamically");
  }
  if (changes_identity(inspection.path)) {
    return obstacle("is set-user-ID or set-group-ID, so it ignores preloads; run a plain copy");
  }
  find_blas_symbols(file, header, inspection);
  if (!inspection.built_in.empty() && inspection.imported.empty()) {
    return obstacle(fmt::format("has its own {} built in; link it to a shared BLAS",
                                inspection.built_in.front()));
  }
  return inspection;
}

}  // namespace outboard::cli
