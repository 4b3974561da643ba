// Brings a person's changes to known mail into the mirror.
#pragma once

#include "gateway/upstream/remote.hpp"

namespace postern::upstream {

// Compares the selected folder with the letters that come from it. `wanted` are the UIDs that
// belong in the mirror. Returns those that have no letter.
std::vector<Uid> survey(store::Store& store, Remote& remote, const store::Folder& folder,
                        const std::vector<Uid>& wanted);

// Takes over a letter that has lost its source UID, if one has this letter's ID.
bool relink(store::Transaction& transaction, const store::Letter& found);

// Once all of the folder is mirrored, the letters that were not found again are gone.
void drop_orphans(store::Transaction& transaction, std::int64_t folder);

}  // namespace postern::upstream
