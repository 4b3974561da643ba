#include "mime/markup/doctype.hpp"

#include <optional>

#include "mime/markup/token.hpp"
#include "mime/text/strings.hpp"

namespace postern::markup {
namespace {

using mime::iequals;
using mime::istarts_with;

// How the public identifiers of old versions begin, one to a line.
constexpr std::string_view kOldVersions = R"(+//silmaril//dtd html pro v0r11 19970101//
-//advasoft ltd//dtd html 3.0 aswedit + extensions//
-//as//dtd html 3.0 aswedit + extensions//
-//ietf//dtd html 2.0 level 1//
-//ietf//dtd html 2.0 level 2//
-//ietf//dtd html 2.0 strict level 1//
-//ietf//dtd html 2.0 strict level 2//
-//ietf//dtd html 2.0 strict//
-//ietf//dtd html 2.0//
-//ietf//dtd html 2.1e//
-//ietf//dtd html 3.0//
-//ietf//dtd html 3.2 final//
-//ietf//dtd html 3.2//
-//ietf//dtd html 3//
-//ietf//dtd html level 0//
-//ietf//dtd html level 1//
-//ietf//dtd html level 2//
-//ietf//dtd html level 3//
-//ietf//dtd html strict level 0//
-//ietf//dtd html strict level 1//
-//ietf//dtd html strict level 2//
-//ietf//dtd html strict level 3//
-//ietf//dtd html strict//
-//ietf//dtd html//
-//metrius//dtd metrius presentational//
-//microsoft//dtd internet explorer 2.0 html strict//
-//microsoft//dtd internet explorer 2.0 html//
-//microsoft//dtd internet explorer 2.0 tables//
-//microsoft//dtd internet explorer 3.0 html strict//
-//microsoft//dtd internet explorer 3.0 html//
-//microsoft//dtd internet explorer 3.0 tables//
-//netscape comm. corp.//dtd html//
-//netscape comm. corp.//dtd strict html//
-//o'reilly and associates//dtd html 2.0//
-//o'reilly and associates//dtd html extended 1.0//
-//o'reilly and associates//dtd html extended relaxed 1.0//
-//softquad software//dtd hotmetal pro 6.0::19990601::extensions to html 4.0//
-//softquad//dtd hotmetal pro 4.0::19971010::extensions to html 4.0//
-//spyglass//dtd html 2.0 extended//
-//sq//dtd html 2.0 hotmetal + extensions//
-//sun microsystems corp.//dtd hotjava html//
-//sun microsystems corp.//dtd hotjava strict html//
-//w3c//dtd html 3 1995-03-24//
-//w3c//dtd html 3.2 draft//
-//w3c//dtd html 3.2 final//
-//w3c//dtd html 3.2//
-//w3c//dtd html 3.2s draft//
-//w3c//dtd html 4.0 frameset//
-//w3c//dtd html 4.0 transitional//
-//w3c//dtd html experimental 19960712//
-//w3c//dtd html experimental 970421//
-//w3c//dtd w3 html//
-//w3o//dtd w3 html 3.0//
-//webtechs//dtd mozilla html 2.0//
-//webtechs//dtd mozilla html//)";

bool is_old(std::string_view public_id, std::string_view system_id) {
  for (std::string_view rest = kOldVersions; !rest.empty();) {
    if (istarts_with(public_id, mime::take_line(rest))) return true;
  }
  // Chromium takes an empty system identifier for a missing one.
  if (system_id.empty() && (istarts_with(public_id, "-//w3c//dtd html 4.01 frameset//") ||
                            istarts_with(public_id, "-//w3c//dtd html 4.01 transitional//"))) {
    return true;
  }
  return iequals(public_id, "html") || iequals(public_id, "-//w3o//dtd w3 html strict 3.0//en//") ||
         iequals(public_id, "-/w3c/dtd html 4.0 transitional/en") ||
         iequals(system_id, "http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd");
}

bool take_keyword(std::string_view& text, std::string_view keyword) {
  if (!istarts_with(text, keyword)) return false;
  text.remove_prefix(keyword.size());
  return true;
}

// Takes the blanks around it too.
std::optional<std::string_view> take_quoted(std::string_view& text) {
  take_blanks(text);
  if (!text.starts_with('"') && !text.starts_with('\'')) return std::nullopt;
  const std::size_t end = text.find(text.front(), 1);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view quoted = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  take_blanks(text);
  return quoted;
}

}  // namespace

bool asks_for_quirks(std::string_view doctype) {
  take_blanks(doctype);
  if (!take_keyword(doctype, "html")) return true;
  const bool name_ended = !take_blanks(doctype).empty();
  if (doctype == ">") return false;
  if (!name_ended) return true;

  std::optional<std::string_view> public_id = "";
  if (take_keyword(doctype, "public")) {
    public_id = take_quoted(doctype);
    if (!public_id) return true;
    if (doctype == ">") return is_old(*public_id, "");
  } else if (!take_keyword(doctype, "system")) {
    return true;
  }
  // Anything may follow the system identifier, except the end of the input.
  const std::optional<std::string_view> system_id = take_quoted(doctype);
  return !system_id || doctype.empty() || is_old(*public_id, *system_id);
}

}  // namespace postern::markup
