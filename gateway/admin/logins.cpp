#include "gateway/admin/logins.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <semaphore>

#include "gateway/flows/records.hpp"
#include "gateway/system/errors.hpp"
#include "gateway/system/random.hpp"
#include "policy/digest.hpp"

namespace postern::admin {
namespace {

constexpr std::size_t kShortestPassword = 12;

// scrypt (RFC 7914) with 32 MB. Two at a time, so that guessing cannot take the machine from mail.
std::string hashed(std::string_view password, std::string_view salt) {
  static std::counting_semaphore<> turns(2);
  std::string hash(32, '\0');
  turns.acquire();
  const int done =
      EVP_PBE_scrypt(password.data(), password.size(),
                     reinterpret_cast<const unsigned char*>(salt.data()), salt.size(), 1 << 15, 8,
                     1, 64 << 20, reinterpret_cast<unsigned char*>(hash.data()), hash.size());
  turns.release();
  if (done != 1) throw std::runtime_error("scrypt failed");
  return fmt::format("scrypt:{}:{}", salt, mime::encode_hex(hash));
}

}  // namespace

store::Admin new_admin(const Config& config, const std::string& name, const std::string& role,
                       const std::string& password) {
  const auto is_allowed = [](char c) { return mime::is_alnum(c) || mime::contains(".-_@+", c); };
  if (name.empty() || name.size() > 100 || !std::ranges::all_of(name, is_allowed))
    throw BadInput("a name has up to 100 ASCII letters, digits and .-_@+");
  if (config.agent_with_login(name) != nullptr) throw BadInput(name + " is an agent's login");
  if (password.size() < kShortestPassword)
    throw BadInput(fmt::format("a password has at least {} characters", kShortestPassword));
  if (std::ranges::count(config.agents, password, &Agent::password) > 0)
    throw BadInput("an agent has that password");
  return {mime::to_lower(name), role, hashed(password, random_hex(16))};
}

std::optional<store::Admin> check_password(store::Store& store, const std::string& name,
                                           const std::string& password) {
  auto admin = store.look([&](store::Transaction& transaction) {
    return store::find_admin(transaction, mime::to_lower(mime::trim(name)));
  });
  // An unknown name takes as long as a wrong password.
  const std::string right = admin ? admin->password_hash : "scrypt:none:";
  const bool fits = policy::is_same_secret(hashed(password, mime::split(right, ':').at(1)), right);
  return fits ? admin : std::nullopt;
}

std::string start_session(const Gateway& gateway, const store::Admin& admin) {
  std::string token = random_hex(32);
  gateway.store.transact([&](store::Transaction& transaction) {
    store::remove_session(transaction, "", now());
    store::add_session(transaction, policy::sha256(token), admin.name, now() + kSessionSeconds);
    record_act(gateway, transaction, "login", {{"by", admin.name}});
  });
  return token;
}

std::optional<store::Admin> admin_with_token(store::Store& store, std::string_view token) {
  return store.look([&](store::Transaction& transaction) {
    return store::admin_in_session(transaction, policy::sha256(token), now());
  });
}

void end_session(store::Store& store, std::string_view token) {
  store.transact([&](store::Transaction& transaction) {
    store::remove_session(transaction, policy::sha256(token), now());
  });
}

std::string csrf_token(std::string_view session_token) {
  return policy::keyed_digest(session_token, {"csrf"});
}

}  // namespace postern::admin
