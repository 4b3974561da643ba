#pragma once

#include "gateway/sandbox/helper.hpp"
#include "gateway/sandbox/reader.hpp"
#include "gateway/sandbox/wire.hpp"

namespace postern::sandbox {

// Reads each message and each document in a confined process of its own. The helper programs must
// be in the same folder as the running one.
class Sandbox final : public Reader {
 public:
  Sandbox();

  // Starts the helpers now, and throws unless they all work.
  void check();

  mime::InboundMessage read_inbound(std::string_view raw,
                                    const mime::ReadOptions& options) override;
  mime::OutboundMessage read_outbound(std::string_view raw) override;
  mime::Source read_source(std::string_view raw) override;
  mime::Document read_document(const mime::Attachment& file,
                               const mime::ReadOptions& options) override;
  mime::Contents open_file(const mime::Attachment& file) override;

 private:
  Frames ask_about(Job job, const mime::Attachment& file, const mime::ReadOptions& options);

  // Slow documents have helpers of their own, so that they keep no message waiting.
  Helper messages_;
  Helper documents_;
  Helper pdfs_;
};

}  // namespace postern::sandbox
