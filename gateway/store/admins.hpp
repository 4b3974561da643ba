// The console's logins and their sessions. Only hashes of passwords and tokens are stored.
#pragma once

#include <optional>

#include "gateway/store/store.hpp"

namespace postern::store {

struct Admin {
  std::string name;
  std::string role;
  std::string password_hash;
};

// Both end the admin's sessions.
void save_admin(Transaction& transaction, const Admin& admin);
void remove_admin(Transaction& transaction, std::string_view name);

std::optional<Admin> find_admin(Transaction& transaction, std::string_view name);
std::vector<Admin> all_admins(Transaction& transaction);

void add_session(Transaction& transaction, std::string_view token_hash, std::string_view admin,
                 std::int64_t expires);
std::optional<Admin> admin_in_session(Transaction& transaction, std::string_view token_hash,
                                      std::int64_t now);

// With all that have expired.
void remove_session(Transaction& transaction, std::string_view token_hash, std::int64_t now);

}  // namespace postern::store
