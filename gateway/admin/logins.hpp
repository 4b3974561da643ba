// Admins have logins of their own. Nothing here looks at an agent's.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/admins.hpp"

namespace postern::admin {

inline constexpr std::string_view kApprover = "approver";
inline constexpr std::int64_t kSessionSeconds = std::int64_t{12} * 3600;

// Throws BadInput for a name or a password that an agent has, or that is too weak.
store::Admin new_admin(const Config& config, const std::string& name, const std::string& role,
                       const std::string& password);

std::optional<store::Admin> check_password(store::Store& store, const std::string& name,
                                           const std::string& password);

// Returns the session's token.
std::string start_session(const Gateway& gateway, const store::Admin& admin);
std::optional<store::Admin> admin_with_token(store::Store& store, std::string_view token);
void end_session(store::Store& store, std::string_view token);

// Only the page that the session's answer went to can know it.
std::string csrf_token(std::string_view session_token);

}  // namespace postern::admin
