// A sandboxed process may have been taken over by what it read. It can then lie about that one
// message, but these checks keep it from reaching a header, label, envelope or the ledger's format.
// They throw mime::Unreadable.
#pragma once

#include "mime/model.hpp"

namespace postern::sandbox {

void validate(const mime::InboundMessage& message);
void validate(const mime::OutboundMessage& message);
void validate(const mime::Document& document);
void validate(const mime::Contents& contents);

}  // namespace postern::sandbox
