#include "mime/html/styles.hpp"

#include <boost/container_hash/hash.hpp>

namespace postern::mime {
namespace {

using css::Pseudo;

constexpr std::size_t kUsesKept = 8;

void restyle_first(css::Style& style, const css::Style& first) {
  const bool recoloured = first.color != style.color || first.fill != style.fill;
  if (first.font_size < style.font_size / 2 || first.opacity < 1 || !first.visible ||
      first.background.alpha > 0 || !first.gradient.empty() || !css::doubt_about(first).empty() ||
      (recoloured && style.first_color)) {
    style.doubt = "a style for its first line or letter";
  }
  if (recoloured) style.first_color = first.fill.value_or(first.color);
}

}  // namespace

std::size_t Styles::Hash::operator()(const Kind& kind) const {
  const css::Sources& sources = kind.sources;
  std::size_t hash = std::hash<std::string_view>()(kind.name);
  boost::hash_combine(hash, sources.hints);
  boost::hash_combine(hash, sources.inline_style);
  for (const css::Match& match : sources.authored) boost::hash_combine(hash, match.selector);
  return hash;
}

css::Style Styles::compute(const Kind& kind, const css::Style& parent) {
  const auto& [name, sources] = kind;
  css::Style own = cascade_.compute(sources, Pseudo::none, parent);
  for (const Pseudo pseudo : {Pseudo::first_line, Pseudo::first_letter}) {
    if (sources.style(pseudo)) restyle_first(own, cascade_.compute(sources, pseudo, own));
  }
  if (sources.style(Pseudo::details_content) && name == "details")
    own.doubt = "a style for its details";
  // They fill the pane in quirks mode only if nothing says otherwise (Quirks Mode 3.6).
  if (quirks_ && is_one_of(name, "html body") && (own.height || own.max_height))
    own.min_height.reset();
  return own;
}

Styles::Found Styles::of_element(std::string_view name, css::Sources sources,
                                 const css::Style& parent) {
  auto& [kind, uses] = *latest_uses_.try_emplace({name, std::move(sources)}).first;
  if (const auto use = std::ranges::find(uses, &parent, &Use::parent); use != uses.end())
    return {*use->style, kind.sources};
  // Below another parent it is often the same, and then what is below it can be shared too.
  css::Style computed = compute(kind, parent);
  const auto twin =
      std::ranges::find_if(uses, [&](const Use& use) { return *use.style == computed; });
  const css::Style& style =
      twin == uses.end() ? styles_.emplace_back(std::move(computed)) : *twin->style;
  if (uses.size() == kUsesKept) uses.erase(uses.begin());
  uses.push_back({&parent, &style});
  return {style, kind.sources};
}

const css::Style& Styles::of_generated(const css::Sources& sources, Pseudo pseudo,
                                       const css::Style& parent) {
  return styles_.emplace_back(cascade_.compute(sources, pseudo, parent));
}

}  // namespace postern::mime
