#include "mime/css/sheet.hpp"

#include <boost/container_hash/hash.hpp>

#include "mime/css/conditions.hpp"
#include "mime/css/guesses.hpp"
#include "mime/css/properties.hpp"
#include "mime/text/charset.hpp"
#include "mime/text/codec.hpp"

namespace postern::css {
namespace {

constexpr int kMaxImportDepth = 4;

bool is_broken(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    return token.kind == Kind::bad || token.is(')') || token.is(']') || token.is('}') ||
           (!token.children.empty() && is_broken(token.children));
  });
}

// CSS Variables 1, 3: such a declaration is dropped at once, so an earlier one stands.
bool has_malformed_reference(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    if (has_malformed_reference(token.children)) return true;
    if (!token.calls("var") && !token.calls("env")) return false;
    const Tokens arguments = trim(token.children);
    if (arguments.empty() || arguments[0].kind != Kind::ident) return true;
    const Tokens rest = trim(arguments.subspan(1));
    if (token.calls("var") && !arguments[0].text.starts_with("--")) return true;
    return !rest.empty() && !rest[0].is(',') &&
           (token.calls("var") || rest[0].kind != Kind::number);
  });
}

// 5.4.6. Nothing if it could be a nested rule instead, such as "a:hover {}".
std::optional<Declaration> parse_declaration(Tokens tokens, TokenStore& store) {
  if (tokens.empty() || tokens[0].kind != Kind::ident) return std::nullopt;
  Tokens value = trim(tokens.subspan(1));
  if (value.empty() || !value[0].is(':')) return std::nullopt;
  value = trim(value.subspan(1));
  const bool custom = tokens[0].text.starts_with("--");
  if (!custom && std::ranges::any_of(value, [](const Token& t) { return t.is('{'); }))
    return std::nullopt;

  Declaration declaration{.name =
                              custom ? tokens[0].text : store.keep_in_lower_case(tokens[0].text)};
  if (!value.empty() && value.back().is("important")) {
    const Tokens rest = trim(value.first(value.size() - 1));
    declaration.important = !rest.empty() && rest.back().is('!');
    if (declaration.important) value = trim(rest.first(rest.size() - 1));
  }
  declaration.property = find_property(declaration.name);
  // Most values are one word or number.
  if (value.size() == 1 && value[0].kind >= Kind::ident && value[0].kind <= Kind::dimension) {
    declaration.value = value;
    return declaration;
  }
  if (is_broken(value) || std::ranges::any_of(value, [](const Token& t) { return t.is('!'); })) {
    return Declaration{};
  }
  declaration.value = custom ? value : store.keep_without_spaces(value);
  declaration.has_variables = calls_any(value, "var env");
  if (declaration.has_variables && has_malformed_reference(value)) return Declaration{};
  return declaration;
}

template <typename Test>
std::size_t size_until(Tokens tokens, const Test& test) {
  return std::ranges::find_if(tokens, test) - tokens.begin();
}

Declarations declarations_in(Tokens tokens, TokenStore& store) {
  constexpr std::size_t kFewestTokens = 4;  // of "a:b;"
  Declarations declarations;
  declarations.reserve(tokens.size() / kFewestTokens + 1);
  while (!tokens.empty()) {
    const std::size_t size = size_until(tokens, [](const Token& t) { return t.is(';'); });
    Tokens piece = trim(tokens.first(size));
    tokens = tokens.subspan(std::min(tokens.size(), size + 1));
    while (!piece.empty() && piece[0].kind == Kind::at_keyword) {
      piece = trim(piece.subspan(
          std::min(piece.size(), 1 + size_until(piece, [](const Token& t) { return t.is('{'); }))));
    }
    auto declaration = parse_declaration(piece, store);
    if (declaration && !declaration->name.empty()) declarations.push_back(*declaration);
  }
  return declarations;
}

std::string name_in(Tokens tokens) {
  std::string name;
  for (const Token& token : tokens) {
    if (token.kind != Kind::space) (name += name.empty() ? "" : " ") += token.text;
  }
  return name;
}

void add_to_hash(Tokens tokens, std::size_t& hash) {
  for (const Token& token : tokens) {
    boost::hash_combine(hash, std::hash<std::string_view>()(token.text));
    boost::hash_combine(hash, token.number);
    boost::hash_combine(hash, token.symbol);
    add_to_hash(token.children, hash);
  }
}

Applies asked(Answer answer, Tokens condition) {
  std::size_t question = 1;
  if (answer == Answer::perhaps) add_to_hash(condition, question);
  return {answer, question};
}

// Such as style(), which asks any parent and not only a size container.
bool has_function(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    return token.kind == Kind::function || has_function(token.children);
  });
}

Applies both(const Applies& outer, const Applies& inner) {
  if (outer.answer == Answer::yes) return inner;
  if (inner.answer == Answer::yes) return outer;
  return {both(outer.answer, inner.answer)};
}

// A font's metrics may be changed a little, to match those of another.
bool is_modest(std::string_view descriptor, const Token& share) {
  return share.is("normal") || (share.kind == Kind::percentage && share.number <= 110 &&
                                share.number >= (descriptor == "line-gap-override"  ? 0
                                                 : descriptor == "descent-override" ? 10
                                                                                    : 70));
}

// Where in the sheet the parser is.
struct Scope {
  SharedSelectors selectors;
  Applies applies;
  LayerPath layer;
  int import_depth = 0;
  bool top_level = false;
};

class Parser {
 public:
  explicit Parser(Sheet& sheet) : sheet_(sheet) {}

  void read_sheet(std::string_view text, Scope scope) {
    scope.top_level = true;
    if (scope.applies.answer != Answer::no) read_rules(sheet_.tokens.tokenize(text), scope);
  }

  void read_linked(std::string_view url, Scope scope) {
    url = mime::trim(url);
    const std::size_t comma = url.find(',');
    if (!mime::istarts_with(url, "data:") || comma == std::string_view::npos) {
      sheet_.remote.emplace_back(url);
      return;
    }
    if (++scope.import_depth > kMaxImportDepth)
      throw mime::Unreadable("its style sheets import each other too deeply");
    std::string bytes = mime::decode_percent(url.substr(comma + 1));
    if (mime::to_lower(url.substr(0, comma)).ends_with("base64"))
      bytes = mime::decode_base64(bytes);
    // Clients differ on whether they load it.
    scope.applies = both(scope.applies, {Answer::perhaps, std::hash<std::string_view>()(url)});
    read_sheet(mime::to_utf8(bytes, ""), scope);
  }

 private:
  void read_rules(Tokens tokens, const Scope& scope) {
    bool rule_is_open = false;  // declarations that follow each other share a rule
    while (!tokens.empty()) {
      const Token& first = tokens[0];
      if (first.kind == Kind::space || (scope.top_level && first.is('\0')) ||
          (scope.selectors && first.is(';'))) {
        tokens = tokens.subspan(1);
        continue;
      }
      std::size_t size = size_until(tokens, [&](const Token& t) {
        return t.is('{') || (t.is(';') && (scope.selectors || first.kind == Kind::at_keyword));
      });
      if (first.text.starts_with("--") && scope.selectors)
        size = size_until(tokens, [](const Token& t) { return t.is(';'); });
      const Tokens prelude = tokens.first(size);
      const Token* block = size < tokens.size() && tokens[size].is('{') ? &tokens[size] : nullptr;
      tokens = tokens.subspan(std::min(tokens.size(), size + 1));
      if (first.kind == Kind::at_keyword) {
        read_at_rule(first.text, trim(prelude.subspan(1)), block, scope);
      } else if (block != nullptr) {
        read_style_rule(prelude, *block, scope);
      } else if (auto declaration =
                     scope.selectors ? parse_declaration(prelude, sheet_.tokens) : std::nullopt) {
        if (!rule_is_open)
          sheet_.rules.push_back({scope.selectors, {}, scope.applies, scope.layer});
        sheet_.rules.back().declarations.push_back(*declaration);
        rule_is_open = true;
        continue;
      }
      rule_is_open = false;
    }
  }

  void read_block(const Token& block, Scope scope, Applies applies) {
    scope.top_level = false;
    scope.applies = both(scope.applies, applies);
    if (scope.applies.answer != Answer::no) read_rules(block.children, scope);
  }

  void read_style_rule(Tokens prelude, const Token& block, Scope scope) {
    scope.selectors = parse_selectors(prelude, {sheet_.quirks, scope.selectors});
    if (!scope.selectors) return;
    const bool is_unsure =
        has_namespace_ || std::ranges::any_of(*scope.selectors, &Selector::may_be_invalid);
    read_block(block, scope, {is_unsure ? Answer::perhaps : Answer::yes});
  }

  void read_at_rule(std::string_view name, Tokens prelude, const Token* block, const Scope& scope) {
    if (name == "layer") {
      read_layer(prelude, block, scope);
    } else if (name == "import" && !prelude.empty()) {
      read_linked(prelude[0].text, {.applies = scope.applies, .import_depth = scope.import_depth});
    } else if (name == "namespace") {
      has_namespace_ = true;
    } else if (block == nullptr) {
      return;
    } else if (name == "media" || name == "supports") {
      read_block(
          *block, scope,
          name == "media" ? media_applies(sheet_, prelude) : asked(is_supported(prelude), prelude));
    } else if (name == "container" && !has_function(prelude)) {
      read_block(*block, scope, {Answer::perhaps, Guesses::kAskedOfContainer});
    } else if (name == "container" || name == "starting-style") {
      read_block(*block, scope, {Answer::perhaps});
    } else if (name == "scope") {
      read_scope(prelude, *block, scope);
    } else if (name == "keyframes" || name == "-webkit-keyframes") {
      read_keyframes(name_in(prelude), *block);
    } else if (name == "font-face") {
      read_font_face(declarations_in(block->children, sheet_.tokens));
    } else if (name == "counter-style") {
      sheet_.has_counter_styles = true;
    } else if (name == "property") {
      sheet_.registered_variables.insert(name_in(prelude));
    }
  }

  // Proximity and limits are not worked out: its rules may apply to anything that they name.
  void read_scope(Tokens prelude, const Token& block, Scope scope) {
    const bool has_root = !prelude.empty() && prelude[0].is('(');
    const SharedSelectors root =
        has_root ? parse_selectors(prelude[0].children, {sheet_.quirks, scope.selectors}) : nullptr;
    const bool names_root =
        std::ranges::any_of(block.children, [](const Token& t) { return t.is("scope"); });
    scope.selectors = root ? root : parse_selectors(sheet_.tokens.tokenize("*"), {});
    read_block(block, scope, {Answer::perhaps});
    if (!names_root) return;
    sheet_.rules.push_back(
        {scope.selectors, parse_declarations("display: none", sheet_.tokens), {Answer::perhaps}});
  }

  // CSS Cascade 5, 6.4: a layer's place is where it is first named.
  void read_layer(Tokens prelude, const Token* block, const Scope& scope) {
    const std::vector<Tokens> names = split(prelude, ',');
    if (block != nullptr && names.size() > 1) return;
    Scope inner = scope;
    for (const Tokens name : names) {
      inner.layer = scope.layer;
      for (const Tokens part : split(name, '.')) {
        if (!prelude.empty() && keyword_of(part).empty()) return;
        const std::size_t next = sheet_.layers.size();
        const std::string key =
            part.empty() ? " " + std::to_string(next) : std::string(part[0].text);
        inner.layer.push_back(sheet_.layers.try_emplace({inner.layer, key}, next).first->second);
        if (std::cmp_greater(inner.layer.size(), kMaxNesting))
          throw mime::Unreadable("its CSS layers are nested too deeply");
      }
    }
    if (block != nullptr) read_block(*block, inner, {});
  }

  // All definitions of a name are kept, since any of them may be the one in force.
  void read_keyframes(const std::string& name, const Token& block) {
    std::vector<double> positions;
    for (const Token& token : block.children) {
      if (token.kind == Kind::percentage) positions.push_back(token.number);
      if (token.is_any("from to")) positions.push_back(token.is("to") ? 100 : 0);
      if (!token.is('{') || positions.empty()) continue;
      const auto [first, last] = std::ranges::minmax(std::exchange(positions, {}));
      sheet_.keyframes[name].push_back({last, declarations_in(token.children, sheet_.tokens)});
      if (first != last)
        sheet_.keyframes[name].push_back({first, declarations_in(token.children, sheet_.tokens)});
    }
  }

  void read_font_face(const Declarations& descriptors) {
    std::string family;
    bool embedded = false;
    for (const Declaration& descriptor : descriptors) {
      if (descriptor.name == "font-family") family = mime::to_lower(name_in(descriptor.value));
      embedded |=
          mime::is_one_of(descriptor.name,
                          "size-adjust ascent-override descent-override line-gap-override") &&
          !descriptor.value.empty() && !is_modest(descriptor.name, descriptor.value[0]);
      embedded |= std::ranges::any_of(descriptor.value, [](const Token& token) {
        return token.kind == Kind::url && is_embedded(token.text);
      });
    }
    if (embedded) sheet_.embedded_fonts.insert(family);
  }

  Sheet& sheet_;
  bool has_namespace_ = false;
};

}  // namespace

Applies media_applies(Sheet& sheet, Tokens queries) {
  const Answer own = media_applies(queries, sheet.pane);
  sheet.depends_on_pane |= std::ranges::any_of(
      kPanes, [&](const Pane& other) { return media_applies(queries, other) != own; });
  return asked(own, queries);
}

void note_inner_parts(Sheet& sheet) {
  for (const Rule& rule : sheet.rules) {
    if (std::ranges::count(*rule.selectors, Pseudo::other, &Selector::pseudo) == 0) continue;
    for (const Declaration& one : rule.declarations) {
      sheet.inner_parts.have_content |= one.name == "content";
      sheet.inner_parts.may_move |= one.property != nullptr && (one.property->reach & kMoves) != 0;
    }
  }
}

void add_rules(Sheet& sheet, std::string_view text, Applies applies) {
  Parser(sheet).read_sheet(text, {.applies = applies});
}

void add_linked_rules(Sheet& sheet, std::string_view url, Applies applies) {
  Parser(sheet).read_linked(url, {.applies = applies});
}

Declarations parse_declarations(std::string_view text, TokenStore& store) {
  return declarations_in(store.tokenize(text), store);
}

}  // namespace postern::css
