// What a sandboxed process that was taken over could answer.
#include "gateway/sandbox/validate.hpp"
#include "gateway/sandbox/wire.hpp"
#include "mime/html/rewrite.hpp"
#include "mime/text/strings.hpp"
#include "target.hpp"

void postern::fuzz(std::string_view input) {
  if (input.empty()) return;
  const auto pieces = mime::split(input.substr(1), '\xFF');
  const sandbox::Frames frames(pieces.begin(), pieces.end());
  if (input[0] == 'i') sandbox::validate(sandbox::to_inbound(frames));
  if (input[0] == 'd') sandbox::validate(sandbox::to_document(frames));
  if (input[0] == 'c') sandbox::validate(sandbox::to_contents(frames));
  if (input[0] != 'o') return;
  const mime::OutboundMessage message = sandbox::to_outbound(frames);
  sandbox::validate(message);
  require(!mime::contains(message.headers.subject, '\n'));
  if (message.html) require(!mime::contains(mime::write_html(*message.html), "<script"));
}
