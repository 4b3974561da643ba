#pragma once

#include <string_view>

#include "mime/model.hpp"

namespace postern::sandbox {

// Turns untrusted bytes into the model. Each call may block, and may come from any thread. It
// throws mime::Unreadable if the content is to blame, and another exception for trouble on our
// side.
class Reader {
 public:
  virtual ~Reader() = default;

  virtual mime::InboundMessage read_inbound(std::string_view raw,
                                            const mime::ReadOptions& options) = 0;
  virtual mime::OutboundMessage read_outbound(std::string_view raw) = 0;
  virtual mime::Source read_source(std::string_view raw) = 0;
  virtual mime::Document read_document(const mime::Attachment& file,
                                       const mime::ReadOptions& options) = 0;
  virtual mime::Contents open_file(const mime::Attachment& file) = 0;
};

}  // namespace postern::sandbox
