#include "gateway/config/smtp_settings.hpp"

#include <fmt/format.h>

#include <charconv>

#include "gateway/net/addresses.hpp"
#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"

namespace postern {
namespace {

using policy::Setting;

// What the sandbox's memory and frames have room for.
constexpr std::size_t kLargestMessage = 150 << 20;

smtp::HostPort read_address(const Setting& setting) {
  const std::string text = setting.text();
  const std::size_t colon = text.rfind(':');
  smtp::HostPort address{.host = mime::to_lower(text.substr(0, colon))};
  const char* end = text.data() + text.size();
  const bool has_port = colon != std::string::npos &&
                        std::from_chars(&text[colon + 1], end, address.port).ptr == end &&
                        address.port != 0;
  const bool bracketed = address.host.starts_with('[') && address.host.ends_with(']');
  if (bracketed) address.host = address.host.substr(1, address.host.size() - 2);
  const bool has_host =
      bracketed ? net::is_network(address.host) : mime::ascii_host(address.host) == address.host;
  if (!has_port || !has_host) {
    setting.fail(fmt::format(
        R"("{}" is not a host and port, such as "127.0.0.1:10025" or "[::1]:10025")", text));
  }
  return address;
}

smtp::Limits read_limits(const Setting& given) {
  given.allow_keys({"message_size", "recipients", "connections", "workers", "buffered",
                    "command_timeout", "data_timeout"});
  const smtp::Limits defaults;
  const smtp::Limits limits{
      .message_size = given["message_size"].size_or(defaults.message_size, kLargestMessage),
      .recipients = given["recipients"].number_or(defaults.recipients, 1, 1000),
      .connections = given["connections"].number_or(defaults.connections, 1, 100'000),
      .workers = given["workers"].number_or(defaults.workers, 1, 1000),
      .buffered = given["buffered"].size_or(defaults.buffered, std::size_t{64} << 30),
      .command_timeout = given["command_timeout"].duration_or(defaults.command_timeout),
      .data_timeout = given["data_timeout"].duration_or(defaults.data_timeout)};
  if (limits.buffered < limits.message_size) given["buffered"].fail("it is below message_size");
  return limits;
}

std::vector<smtp::Listener> read_listeners(const Setting& leg, bool has_logins, const Site& site) {
  std::vector<smtp::Listener> listeners;
  for (const Setting& item : leg["listen"].items()) {
    const smtp::HostPort address = read_address(item);
    if (has_logins && !site.has_certificate && !net::is_loopback(address.host)) {
      item.fail("logins need TLS except on loopback; set tls.certificate and tls.key");
    }
    listeners.push_back(
        {address, site.has_certificate ? smtp::TlsMode::starttls : smtp::TlsMode::none});
  }
  for (const Setting& item : leg["listen_tls"].items()) {
    if (!site.has_certificate) item.fail("this needs tls.certificate and tls.key");
    listeners.push_back({read_address(item), smtp::TlsMode::implicit});
  }
  if (listeners.empty()) leg["listen"].fail("an address is required, such as \"127.0.0.1:10025\"");
  return listeners;
}

}  // namespace

Leg read_leg(policy::Direction direction, const Setting& leg, const Site& site) {
  if (!leg) leg.fail("this section is required");
  leg.allow_keys({"listen", "listen_tls", "networks", "limits", "next_hop"});
  for (const Setting& network : leg["networks"].items()) {
    if (!net::is_network(network.text())) {
      network.fail("expected an IP address or a range, such as 192.0.2.0/24");
    }
  }
  return {
      .server = {.name = std::string(name_of(direction)),
                 .hostname = site.hostname,
                 .listeners = read_listeners(leg, direction == policy::Direction::outbound, site),
                 .networks = leg["networks"].texts(),
                 .limits = read_limits(leg["limits"])},
      .next_hop = read_next_hop(leg["next_hop"], site)};
}

smtp::NextHopSettings read_next_hop(const Setting& next_hop, const Site& site) {
  if (!next_hop) next_hop.fail("required, such as {address: \"127.0.0.1:25\", tls: none}");
  next_hop.allow_keys(
      {"address", "tls", "protocol", "tls_name", "ca_file", "user", "password_file", "timeout"});
  smtp::NextHopSettings settings{.address = read_address(next_hop["address"])};
  settings.tls = next_hop["tls"].choice_or(settings.tls, {"none", "starttls", "implicit"});
  settings.lmtp = next_hop["protocol"].choice_or(false, {"smtp", "lmtp"});
  settings.tls_name = next_hop["tls_name"].text_or("");
  if (next_hop["ca_file"]) settings.ca_file = existing_file(next_hop["ca_file"], site);
  settings.hostname = site.hostname;
  settings.timeout = next_hop["timeout"].duration_or(settings.timeout);
  if (next_hop["user"] || next_hop["password_file"]) {
    settings.user = next_hop["user"].text();
    settings.password = read_secret(next_hop["password_file"], site);
    if (settings.tls == smtp::TlsMode::none && !net::is_loopback(settings.address.host)) {
      next_hop["tls"].fail("logins need TLS except on loopback");
    }
  }
  return settings;
}

}  // namespace postern
