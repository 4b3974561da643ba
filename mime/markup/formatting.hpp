// The list of active formatting elements (13.2.4.3).
//
// Markers can pile up without bound, but nothing looks past the last. What follows that one is
// reopened before anything is added, so it is no longer than the open elements may be.
#pragma once

#include <string_view>
#include <vector>

#include "mime/markup/arena.hpp"
#include "mime/markup/token.hpp"

namespace postern::markup {

class ActiveFormatting {
 public:
  explicit ActiveFormatting(Arena& arena) : arena_(arena) {}

  std::size_t size() const { return entries_.size(); }
  Node& operator[](std::size_t index) const { return *entries_[index].element; }

  // The last with this tag after the last marker, or null.
  Node* find(Tag tag) const;

  // Where the entries begin that have been closed and are to be reopened.
  std::size_t first_closed() const {
    std::size_t index = entries_.size();
    while (index > 0 && !is_marker(index - 1) && !entries_[index - 1].element->is_open) --index;
    return index;
  }

  void push(Node& element);
  void push_marker() { entries_.emplace_back(); }
  void clear_to_marker();

  // Each of these is for an `element` that is in the list.
  void erase(Node& element);
  void replace(Node& element, Node& copy) { replace(index_of(element), copy); }
  void move_after(const Node& element, const Node& other);

  void replace(std::size_t index, Node& copy);

 private:
  struct Entry {
    Node* element = nullptr;     // null for a marker
    std::string_view signature;  // the attributes in a fixed order, once they had to be compared
  };

  bool is_marker(std::size_t index) const { return entries_[index].element == nullptr; }
  std::size_t index_of(const Node& element) const;
  std::string_view signature_of(Entry& entry);

  Arena& arena_;
  std::vector<Entry> entries_;
};

}  // namespace postern::markup
