// An admin's decisions on held mail. Errors are std::runtime_error, and leave the message held.
#pragma once

#include "gateway/flows/gateway.hpp"

namespace postern {

store::Mail held_mail(const Gateway& gateway, const std::string& id);

// Judges it again under the policy in force, and delivers it unless a rule rejects it.
void release(const Gateway& gateway, const std::string& id, const std::string& admin);

// The original stays in the store.
void drop(const Gateway& gateway, const std::string& id, const std::string& admin);

}  // namespace postern
