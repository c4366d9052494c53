#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

namespace outboard::testing {

// A test with a folder of its own, which is its cache too. Changes to the environment are undone.
class OnMockMachine : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root.data()), nullptr);
    set("XDG_CACHE_HOME", root.c_str());
  }
  void TearDown() override {
    std::filesystem::remove_all(root);
    for (const auto& [name, value] : saved_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void write(const std::string& file, const std::string& line = {}) const {
    const std::filesystem::path path = std::filesystem::path(root) / file;
    create_directories(path.parent_path());
    std::ofstream(path) << line << '\n';
  }

  // Null removes it.
  void set(const char* variable, const char* value) {
    const char* before = std::getenv(variable);
    saved_.emplace(variable, before == nullptr ? std::nullopt : std::optional<std::string>(before));
    value == nullptr ? unsetenv(variable) : setenv(variable, value, 1);
  }

  std::string root = ::testing::TempDir() + "outboard-XXXXXX";

 private:
  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace outboard::testing
