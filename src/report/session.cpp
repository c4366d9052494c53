#include "report/session.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "report/render.hpp"
#include "system/files.hpp"

namespace outboard {
namespace {

constexpr const char* ledger_variable = "OUTBOARD_LEDGER";

// Takes over the descriptor. Null unless it is a file of just a ledger's size.
void* map_and_close(int descriptor) {
  if (descriptor < 0) return nullptr;
  void* memory =
      lseek(descriptor, 0, SEEK_END) == sizeof(Ledger)
          ? mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
          : MAP_FAILED;
  close(descriptor);
  return memory == MAP_FAILED ? nullptr : memory;
}

SharedLedger make_ledger() {
  const char* folder = std::getenv("TMPDIR");
  std::string path =
      std::filesystem::absolute(folder == nullptr || *folder == '\0' ? "/tmp" : folder) /
      "outboard-report-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  const int error = descriptor < 0 ? errno : posix_fallocate(descriptor, 0, sizeof(Ledger));
  void* memory = map_and_close(descriptor);
  if (memory == nullptr) {
    if (descriptor >= 0) unlink(path.c_str());
    throw std::system_error(error, std::generic_category(),
                            fmt::format("cannot make {} for the report (set TMPDIR)", path));
  }
  auto* ledger = new (memory) Ledger;
  ledger->owner = getpid();
  setenv(ledger_variable, path.c_str(), 1);
  return {path, ledger};
}

[[noreturn]] void throw_unwritable(const std::filesystem::path& path, int error) {
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot write the report to {}", path.string()));
}

// Opening the file behind a standard stream anew would erase what the program wrote there.
int open_destination(const std::filesystem::path& path) {
  struct stat wanted {};
  struct stat stream {};
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (stat(path.c_str(), &wanted) == 0 && fstat(descriptor, &stream) == 0 &&
        wanted.st_dev == stream.st_dev && wanted.st_ino == stream.st_ino) {
      return dup(descriptor);
    }
  }
  return open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

// A device or a pipe is for all ranks, and so is a file behind /dev/stdout.
bool is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  return names_descriptor(path) || std::filesystem::is_other(path, ignored);
}

// "%r" stands for the rank. Without it, rank 2 writes report.json as report.rank2.json.
std::filesystem::path name_for_rank(std::string name, const std::optional<Rank>& rank) {
  const std::string number = std::to_string(rank ? rank->number : 0);
  if (name.find("%r") != std::string::npos) {
    for (std::size_t mark = 0; (mark = name.find("%r", mark)) != std::string::npos;) {
      name.replace(mark, 2, number);
    }
    return name;
  }
  std::filesystem::path path = name;
  std::error_code ignored;
  if (!rank || is_stream(path) || std::filesystem::is_directory(path, ignored)) return path;
  return path.replace_extension(".rank" + number + path.extension().string());
}

// mpirun may mix the lines of different ranks, so each line says whose it is.
std::string table_of_rank(const std::string& table, const Rank& rank) {
  std::string marked;
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) {
    marked += fmt::format("[rank {}] {}\n", rank.number, line);
  }
  return marked;
}

// By its full path, since the program may change its directory.
std::filesystem::path checked_destination(const Settings& settings) {
  if (settings.report_json.empty()) return {};
  std::filesystem::path path =
      std::filesystem::absolute(name_for_rank(settings.report_json, settings.rank));
  if (const int error = write_error(path)) throw_unwritable(path, error);
  return path;
}

}  // namespace

std::optional<SharedLedger> inherit_ledger() {
  const char* path = std::getenv(ledger_variable);
  void* memory = path == nullptr ? nullptr : map_and_close(open(path, O_RDWR | O_CLOEXEC));
  if (memory == nullptr) return std::nullopt;
  return SharedLedger{path, static_cast<Ledger*>(memory)};
}

ReportSession::ReportSession(const Settings& settings, const std::optional<SharedLedger>& own)
    : table_(settings.report),
      rank_(settings.rank),
      json_(checked_destination(settings)),
      shared_(own ? *own : make_ledger()) {}

void ReportSession::publish(const std::string& obstacle) const {
  if (ledger().owner != getpid()) return;
  discard();
  if (table_) {
    const std::string table = render_table(ledger(), obstacle);
    std::fputs((rank_ ? table_of_rank(table, *rank_) : table).c_str(), stderr);
  }
  if (json_.empty()) return;
  const std::string json = render_json(ledger(), rank_, rank_ && is_stream(json_));
  const int descriptor = open_destination(json_);
  const bool written = descriptor >= 0 && dprintf(descriptor, "%s", json.c_str()) >= 0;
  const int error = errno;
  close(descriptor);
  if (!written) throw_unwritable(json_, error);
}

void ReportSession::discard() const {
  unlink(shared_.path.c_str());
}

}  // namespace outboard
