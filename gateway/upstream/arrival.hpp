// One upstream message's way into the mirror. Each leaves a letter, so it is not fetched again.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/upstream/remote.hpp"

namespace postern::upstream {

void take_in(const Gateway& gateway, const Agent& agent, const store::Folder& folder,
             Fetched fetched);

// For one that is too large. It stays upstream, for a person.
void pass_over(const Gateway& gateway, const Agent& agent, const store::Folder& folder, Uid uid,
               std::size_t size);

}  // namespace postern::upstream
