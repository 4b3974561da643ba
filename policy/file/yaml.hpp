// Reads settings from YAML, and names file, line and cause of every mistake.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace postern::policy {

class SettingsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A value in a settings file, or the place where a value is missing. Keys and fixed words match in
// any letter case. Every accessor throws SettingsError if the value is not what it asks for.
class Setting {
 public:
  static Setting parse(const std::string& yaml, const std::string& file_name);

  // Whether there is a value.
  explicit operator bool() const;
  bool is_mapping() const;

  // Checks that this is a mapping, or absent, with no other keys than these.
  void allow_keys(const std::vector<std::string_view>& keys) const;
  Setting operator[](std::string_view key) const;

  std::vector<std::pair<std::string, Setting>> entries() const;

  // One value stands for a list of one, and no value for an empty list.
  std::vector<Setting> items() const;
  std::vector<std::string> texts() const;

  std::string text() const;
  std::string text_or(std::string_view fallback) const;
  bool flag_or(bool fallback) const;
  std::size_t number_or(std::size_t fallback, std::size_t least, std::size_t most) const;
  std::size_t percent_or(std::size_t fallback) const;
  std::size_t size_or(std::size_t fallback, std::size_t most) const;
  std::chrono::seconds duration_or(std::chrono::seconds fallback, std::size_t most_days = 1) const;

  // The position of the value among `words`.
  std::size_t one_of(const std::vector<std::string_view>& words) const;

  // `words` name the enumerators in order.
  template <typename Enum>
  Enum choice_or(Enum fallback, const std::vector<std::string_view>& words) const {
    return *this ? static_cast<Enum>(one_of(words)) : fallback;
  }

  [[noreturn]] void fail(std::string_view cause) const;

  struct Node;

 private:
  explicit Setting(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

}  // namespace postern::policy
