// Structs that Boost.Describe knows, as bytes and back. JSON is too slow for each message.
//
// A number, flag or enumerator is 64 bits. A text, list or optional is its size and then its items.
#pragma once

#include <boost/describe.hpp>
#include <boost/mp11.hpp>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "mime/model.hpp"
#include "mime/text/unicode.hpp"

namespace postern::sandbox {

template <typename Struct, typename Visit>
void for_each_member(Struct& value, const Visit& visit) {
  using Members =
      boost::describe::describe_members<std::remove_const_t<Struct>, boost::describe::mod_public>;
  boost::mp11::mp_for_each<Members>([&](auto member) { visit(value.*member.pointer); });
}

struct Packer {
  void add(const std::string& text) {
    add(text.size());
    bytes += text;
  }

  template <typename Item>
  void add(const std::vector<Item>& items) {
    add(items.size());
    for (const Item& item : items) add(item);
  }

  template <typename Item>
  void add(const std::optional<Item>& item) {
    add(item.has_value());
    if (item) add(*item);
  }

  template <typename Value>
  void add(const Value& value) {
    if constexpr (std::is_class_v<Value>) {
      for_each_member(value, [&](const auto& member) { add(member); });
    } else {
      const auto number = static_cast<std::uint64_t>(value);
      bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
    }
  }

  std::string bytes;
};

// Trusts nothing: throws mime::Unreadable, and takes memory only for items that are really there.
class Unpacker {
 public:
  template <typename Value>
  static Value whole(std::string_view bytes) {
    Unpacker unpacker(bytes);
    Value value;
    unpacker.take(value);
    require(unpacker.rest_.empty());
    return value;
  }

 private:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  static void require(bool holds) {
    if (!holds) throw mime::Unreadable("its reader gave a malformed answer");
  }

  std::string_view take_bytes(std::size_t size) {
    require(size <= rest_.size());
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::uint64_t take_number() {
    std::uint64_t number = 0;
    const std::string_view bytes = take_bytes(sizeof(number));
    std::memcpy(&number, bytes.data(), bytes.size());
    return number;
  }

  void take(std::string& text) {
    text = take_bytes(take_number());
    require(mime::is_utf8(text));
  }

  template <typename Item>
  void take(std::vector<Item>& items) {
    for (std::uint64_t count = take_number(); count > 0; --count) take(items.emplace_back());
  }

  template <typename Item>
  void take(std::optional<Item>& item) {
    if (take_number() != 0) take(item.emplace());
  }

  template <typename Value>
  void take(Value& value) {
    if constexpr (std::is_class_v<Value>) {
      for_each_member(value, [&](auto& member) { take(member); });
    } else {
      const std::uint64_t number = take_number();
      if constexpr (std::is_enum_v<Value>)
        require(number < boost::mp11::mp_size<boost::describe::describe_enumerators<Value>>::value);
      value = static_cast<Value>(number);
    }
  }

  std::string_view rest_;
};

}  // namespace postern::sandbox
