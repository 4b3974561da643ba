#include "mime/markup/formatting.hpp"

#include <algorithm>
#include <string>

namespace postern::markup {

Node* ActiveFormatting::find(Tag tag) const {
  for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->element; ++entry) {
    if (entry->element->tag == tag) return entry->element;
  }
  return nullptr;
}

std::size_t ActiveFormatting::index_of(const Node& element) const {
  std::size_t index = entries_.size() - 1;
  while (entries_[index].element != &element) --index;
  return index;
}

// Names and values never hold NUL, so it can part them.
std::string_view ActiveFormatting::signature_of(Entry& entry) {
  const std::span<const Attribute> attributes = entry.element->attributes;
  if (attributes.empty() || !entry.signature.empty()) return entry.signature;
  std::vector<Attribute> sorted(attributes.begin(), attributes.end());
  std::ranges::sort(sorted, {}, &Attribute::name);
  std::string text;
  for (const auto& [name, value] : sorted) text.append(name).append(1, '\0').append(value) += '\0';
  return entry.signature = keep_text(arena_, text);
}

// The Noah's Ark clause: of elements that are alike, the last three stay.
void ActiveFormatting::push(Node& element) {
  constexpr int kMostAlike = 3;
  Entry added{&element};
  int alike = 0;
  for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->element; ++entry) {
    Node& other = *entry->element;
    if (other.tag != element.tag || other.attributes.size() != element.attributes.size()) continue;
    if (signature_of(*entry) == signature_of(added) && ++alike == kMostAlike) {
      erase(other);
      break;
    }
  }
  element.is_active = true;
  entries_.push_back(added);
}

void ActiveFormatting::clear_to_marker() {
  while (!entries_.empty()) {
    Node* const element = entries_.back().element;
    entries_.pop_back();
    if (element == nullptr) return;
    element->is_active = false;
  }
}

void ActiveFormatting::erase(Node& element) {
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(index_of(element)));
  element.is_active = false;
}

void ActiveFormatting::replace(std::size_t index, Node& copy) {
  entries_[index].element->is_active = false;
  entries_[index].element = &copy;
  copy.is_active = true;
}

void ActiveFormatting::move_after(const Node& element, const Node& other) {
  const auto from = entries_.begin() + static_cast<std::ptrdiff_t>(index_of(element));
  const Entry moved = *from;
  entries_.erase(from);
  entries_.insert(entries_.begin() + static_cast<std::ptrdiff_t>(index_of(other) + 1), moved);
}

}  // namespace postern::markup
