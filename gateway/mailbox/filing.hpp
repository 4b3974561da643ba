// Puts rebuilt messages into an agent's folders.
#pragma once

#include "gateway/store/folders.hpp"
#include "gateway/store/letters.hpp"

namespace postern::mailbox {

// Makes INBOX and the folders with a role, unless they are there. Returns INBOX.
store::Folder prepare_folders(store::Transaction& transaction, const std::string& agent,
                              std::int64_t now);

// Stores `content` under the letter's ID and shows the letter. If another letter has had that ID,
// its bytes stay, since those of a UID never change (RFC 9051 2.3.1.1).
void file_letter(store::Transaction& transaction, store::Letter& letter, std::string_view content);

// Does the same from an earlier letter with its ID alone. False if none was ever shown.
bool file_again(store::Transaction& transaction, store::Letter& letter);

// Takes it from the agent's sight.
void hide_letter(store::Transaction& transaction, store::Letter& letter);

}  // namespace postern::mailbox
