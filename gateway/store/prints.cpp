#include "gateway/store/prints.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <limits>

#include "policy/digest.hpp"

namespace postern::store {
namespace {

constexpr std::int64_t kAgent = 0;  // sorts before every correspondent
constexpr std::int64_t kDay = 86'400;

// One statement takes a whole list, since a database may be a round trip away.
constexpr std::string_view kGiven = "(SELECT value FROM json_each($1)) AS given";

std::string as_list(const std::vector<std::int64_t>& prints) {
  return fmt::format("[{}]", fmt::join(prints, ","));
}

void add_where(Transaction& transaction, const std::vector<std::int64_t>& prints,
               std::int64_t owner, std::int64_t time, std::string_view condition) {
  if (prints.empty()) return;
  transaction.run(
      fmt::format("INSERT INTO prints SELECT value, $2, $3 FROM {} WHERE {} "
                  "ON CONFLICT (print, owner) DO UPDATE SET time = $3 WHERE prints.time < $3",
                  kGiven, condition),
      {as_list(prints), owner, time / kDay});
}

}  // namespace

std::int64_t owner_number(std::string_view key, std::string_view correspondent) {
  if (correspondent.empty()) return 0;
  const std::string digest = policy::keyed_digest(key, {"owner", correspondent});
  return std::stoll(digest.substr(0, 15), nullptr, 16);
}

// AES is the keyed function, since it takes thousands of values in one call. Sorted, each once.
std::vector<std::int64_t> Prints::keyed(const std::vector<policy::Print>& prints) const {
  constexpr std::size_t kBlock = 16;
  std::vector<unsigned char> blocks(prints.size() * kBlock);
  for (std::size_t at = 0; at < prints.size() * 8; ++at)
    blocks[at / 8 * kBlock + at % 8] = prints[at / 8] >> (at % 8 * 8);
  const std::string key = policy::keyed_digest(key_, {"prints"});
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                               EVP_CIPHER_CTX_free);
  int size = 0;
  if (EVP_EncryptInit_ex(cipher.get(), EVP_aes_256_ecb(), nullptr,
                         reinterpret_cast<const unsigned char*>(key.data()), nullptr) != 1 ||
      EVP_EncryptUpdate(cipher.get(), blocks.data(), &size, blocks.data(),
                        static_cast<int>(blocks.size())) != 1)
    throw std::runtime_error("AES is not available");
  std::vector<std::int64_t> values(prints.size());
  for (std::size_t at = 0; at < prints.size() * 8; ++at) {
    const unsigned char byte = blocks[at / 8 * kBlock + at % 8];
    values[at / 8] = values[at / 8] << 8 | (at % 8 == 0 ? byte >> 1 : byte);
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

void Prints::add_written(std::string_view correspondent, const policy::Traces& traces,
                         std::size_t common_after, std::int64_t time) {
  const std::int64_t owner = owner_number(key_, correspondent);
  // The rule contact asks who wrote an identifier, however many did.
  add_where(transaction_, keyed(traces.identifiers), owner, time, "1 = 1");
  add_where(
      transaction_, keyed(traces.runs), owner, time,
      fmt::format(
          "(SELECT count(*) < {} AND coalesce(min(owner), 1) <> 0 FROM prints WHERE print = value)",
          common_after));
}

void Prints::add_sent(const policy::Traces& traces, std::int64_t time) {
  for (const auto* prints : {&traces.runs, &traces.identifiers}) {
    add_where(transaction_, keyed(*prints), kAgent, time,
              "coalesce((SELECT min(owner) FROM prints WHERE print = value), 0) = 0");
  }
}

bool Prints::has_written(std::string_view correspondent, policy::Print identifier) {
  return !transaction_
              .run("SELECT 1 FROM prints WHERE print = $1 AND owner = $2",
                   {keyed({identifier}).front(), owner_number(key_, correspondent)})
              .empty();
}

bool Prints::belongs_to_others(std::string_view reader, const std::vector<policy::Print>& prints,
                               std::size_t common_after) {
  return !transaction_
              .run(fmt::format("SELECT 1 FROM {} WHERE (SELECT count(*) FROM (SELECT 1 FROM prints "
                               "WHERE print = value LIMIT $3) AS few) BETWEEN 1 AND $3 - 1 "
                               "AND NOT EXISTS (SELECT 1 FROM prints WHERE print = value AND owner "
                               "IN (0, $2)) LIMIT 1",
                               kGiven),
                   {as_list(keyed(prints)), owner_number(key_, reader),
                    static_cast<std::int64_t>(common_after)})
              .empty();
}

void erase_prints(Store& store, std::int64_t owner, std::int64_t before) {
  constexpr std::int64_t kSlices = 256;
  constexpr std::int64_t kWidth = std::numeric_limits<std::int64_t>::max() / kSlices + 1;
  constexpr std::string_view kWanted =
      " FROM prints WHERE print BETWEEN $1 AND $2 AND (owner = $3 OR time < $4)";
  for (std::int64_t slice = 0; slice < kSlices; ++slice) {
    const auto run = [&](Transaction& transaction, const std::string& sql) {
      return transaction.run(sql, {slice * kWidth, slice * kWidth + (kWidth - 1),
                                   owner == kAgent ? -1 : owner, before / kDay});
    };
    if (store.look([&](Transaction& one) {
          return run(one, "SELECT 1" + std::string(kWanted) + " LIMIT 1").size();
        }) > 0)
      store.transact([&](Transaction& one) { run(one, "DELETE" + std::string(kWanted)); });
  }
}

}  // namespace postern::store
