// What a calendar shows of an invitation (RFC 5545). Alarms, comments and X- properties are not.
#include <libical/ical.h>

#include <array>
#include <memory>

#include "mime/documents/formats.hpp"
#include "mime/html/text.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

constexpr auto kShown = std::to_array<std::pair<icalproperty_kind, std::string_view>>({
    {ICAL_SUMMARY_PROPERTY, "Title"},
    {ICAL_DTSTART_PROPERTY, "Start"},
    {ICAL_DTEND_PROPERTY, "End"},
    {ICAL_DUE_PROPERTY, "Due"},
    {ICAL_DURATION_PROPERTY, "Duration"},
    {ICAL_RRULE_PROPERTY, "Repeats"},
    {ICAL_LOCATION_PROPERTY, "Location"},
    {ICAL_STATUS_PROPERTY, "Status"},
    {ICAL_ORGANIZER_PROPERTY, "Organiser"},
    {ICAL_ATTENDEE_PROPERTY, "Attendee"},
});

std::string or_empty(const char* text) {
  return text == nullptr ? "" : text;
}

std::string value_of(icalproperty* property) {
  const icalvalue* value = icalproperty_get_value(property);
  if (icalvalue_isa(value) == ICAL_TEXT_VALUE) return or_empty(icalvalue_get_text(value));
  if (icalvalue_isa(value) == ICAL_X_VALUE) return or_empty(icalvalue_get_x(value));
  std::string text = or_empty(icalproperty_get_value_as_string(property));
  if (istarts_with(text, "mailto:")) text.erase(0, 7);
  for (const char* parameter : {"CN", "TZID"}) {
    const std::string detail = or_empty(icalproperty_get_parameter_as_string(property, parameter));
    if (!detail.empty()) text += " (" + detail + ")";
  }
  return text;
}

std::vector<icalproperty*> properties_of(icalcomponent* component, icalproperty_kind kind) {
  std::vector<icalproperty*> all;
  for (auto* one = icalcomponent_get_first_property(component, kind); one != nullptr;
       one = icalcomponent_get_next_property(component, kind)) {
    all.push_back(one);
  }
  return all;
}

// Outlook shows X-ALT-DESC in place of the description, and Google draws HTML in either.
std::string description_of(icalcomponent* entry, const ReadOptions& options, Remarks& remarks) {
  for (icalproperty* property : properties_of(entry, ICAL_X_PROPERTY)) {
    if (iequals(or_empty(icalproperty_get_x_name(property)), "X-ALT-DESC"))
      return visible_text(value_of(property), options, remarks);
  }
  const auto descriptions = properties_of(entry, ICAL_DESCRIPTION_PROPERTY);
  if (descriptions.empty()) return "";
  std::string text = value_of(descriptions.front());
  const bool has_markup = contains(text, "</") || contains(text, "<!--") ||
                          contains(text, "style=") || contains(text, " hidden>");
  return has_markup ? visible_text("<body style='white-space:pre-line'>" + text, options, remarks)
                    : text;
}

void add_entries(icalcomponent* component, const ReadOptions& options, Transcript& transcript,
                 Remarks& remarks) {
  const icalcomponent_kind kind = icalcomponent_isa(component);
  if (kind == ICAL_VEVENT_COMPONENT || kind == ICAL_VTODO_COMPONENT ||
      kind == ICAL_VJOURNAL_COMPONENT) {
    for (const auto& [wanted, label] : kShown) {
      auto properties = properties_of(component, wanted);
      if (wanted != ICAL_ATTENDEE_PROPERTY && !properties.empty()) properties.resize(1);
      for (icalproperty* property : properties)
        transcript.add(std::string(label) + ": " + value_of(property) + "\n");
    }
    transcript.add(description_of(component, options, remarks) + "\n\n");
  }
  if (kind != ICAL_VCALENDAR_COMPONENT && kind != ICAL_XROOT_COMPONENT) return;
  if (icalcomponent_get_method(component) == ICAL_METHOD_CANCEL) transcript.add("Cancelled:\n");
  for (auto* inner = icalcomponent_get_first_component(component, ICAL_ANY_COMPONENT);
       inner != nullptr && !transcript.is_full();
       inner = icalcomponent_get_next_component(component, ICAL_ANY_COMPONENT)) {
    add_entries(inner, options, transcript, remarks);
  }
}

}  // namespace

void read_calendar(const std::string& text, const ReadOptions& options, Transcript& transcript,
                   Remarks& remarks) {
  const std::unique_ptr<icalcomponent, decltype(&icalcomponent_free)> root(
      icalparser_parse_string(text.c_str()), icalcomponent_free);
  if (!root) throw Unreadable("it is damaged");
  add_entries(root.get(), options, transcript, remarks);
}

}  // namespace postern::mime
