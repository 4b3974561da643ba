// The memory of one document, which is freed all at once.
#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>

namespace postern::markup {

using Arena = std::pmr::monotonic_buffer_resource;

template <typename Item>
Item* allocate(Arena& arena, std::size_t count) {
  return static_cast<Item*>(arena.allocate(count * sizeof(Item), alignof(Item)));
}

template <typename Item>
std::span<Item> keep(Arena& arena, std::span<const Item> items) {
  if (items.empty()) return {};
  Item* const copy = allocate<Item>(arena, items.size());
  return {copy, std::uninitialized_copy(items.begin(), items.end(), copy)};
}

inline std::string_view keep_text(Arena& arena, std::string_view text) {
  return {keep<char>(arena, text).data(), text.size()};
}

}  // namespace postern::markup
