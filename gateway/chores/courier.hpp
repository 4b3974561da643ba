#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/outbox.hpp"

namespace postern::chores {

// Sends the oldest parcel of that channel that is due. False if there is none. One that is not
// taken is tried again for three days.
bool send_parcel(const Gateway& gateway, store::Channel channel);

}  // namespace postern::chores
