// MIME, headers and addresses. What the readers give must pass the gateway's own checks.
#include <algorithm>

#include "gateway/sandbox/validate.hpp"
#include "mime/message/address.hpp"
#include "mime/message/read.hpp"
#include "mime/message/write.hpp"
#include "target.hpp"

void postern::fuzz(std::string_view input) {
  if (const auto address = mime::parse_address(input))
    require(mime::parse_address(*address) == address);
  mime::read_source(input);
  sandbox::validate(mime::read_inbound(input, {}));
  const mime::OutboundMessage message = mime::read_outbound(input);
  const mime::Headers& given = message.headers;
  const mime::Headers again =
      mime::read_outbound(
          mime::write_message({.headers = {.to = given.to, .subject = given.subject},
                               .text = message.text.value_or("")}))
          .headers;
  require(
      std::ranges::equal(again.to, given.to, {}, &mime::Mailbox::address, &mime::Mailbox::address));
  require(again.cc.empty() && again.bcc.empty());
}
