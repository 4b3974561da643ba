#include "gateway/store/admins.hpp"

#include <algorithm>

namespace postern::store {
namespace {

Admin admin_of(const Row& row) {
  return {row.text(0), row.text(1), row.text(2)};
}

std::optional<Admin> first_of(const std::vector<Row>& rows) {
  return rows.empty() ? std::nullopt : std::optional(admin_of(rows.front()));
}

}  // namespace

void save_admin(Transaction& transaction, const Admin& admin) {
  remove_admin(transaction, admin.name);
  transaction.run("INSERT INTO admins VALUES ($1, $2, $3)",
                  {admin.name, admin.role, admin.password_hash});
}

void remove_admin(Transaction& transaction, std::string_view name) {
  transaction.run("DELETE FROM sessions WHERE admin = $1", {name});
  transaction.run("DELETE FROM admins WHERE name = $1", {name});
}

std::optional<Admin> find_admin(Transaction& transaction, std::string_view name) {
  return first_of(transaction.run("SELECT * FROM admins WHERE name = $1", {name}));
}

std::vector<Admin> all_admins(Transaction& transaction) {
  std::vector<Admin> admins;
  std::ranges::transform(transaction.run("SELECT * FROM admins ORDER BY name", {}),
                         std::back_inserter(admins), admin_of);
  return admins;
}

void add_session(Transaction& transaction, std::string_view token_hash, std::string_view admin,
                 std::int64_t expires) {
  transaction.run("INSERT INTO sessions VALUES ($1, $2, $3)", {token_hash, admin, expires});
}

std::optional<Admin> admin_in_session(Transaction& transaction, std::string_view token_hash,
                                      std::int64_t now) {
  return first_of(
      transaction.run("SELECT admins.* FROM sessions JOIN admins ON admins.name = admin "
                      "WHERE token_hash = $1 AND expires > $2",
                      {token_hash, now}));
}

void remove_session(Transaction& transaction, std::string_view token_hash, std::int64_t now) {
  transaction.run("DELETE FROM sessions WHERE token_hash = $1 OR expires <= $2", {token_hash, now});
}

}  // namespace postern::store
