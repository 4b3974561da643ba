#include "gateway/store/prints.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <limits>

#include "policy/digest.hpp"

namespace postern::store {
namespace {

constexpr std::int64_t kAgent = 0;  // sorts before every correspondent
constexpr std::int64_t kDay = 86'400;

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
  const auto add = [&](std::int64_t print) {
    transaction_.run(
        "INSERT INTO prints VALUES ($1, $2, $3) ON CONFLICT (print, owner) DO UPDATE SET time = $3 "
        "WHERE prints.time < $3",
        {print, owner, time / kDay});
  };
  // The rule contact asks who wrote an identifier, however many did.
  std::ranges::for_each(keyed(traces.identifiers), add);
  for (const std::int64_t print : keyed(traces.runs)) {
    const auto rows =
        transaction_.run("SELECT owner FROM prints WHERE print = $1 ORDER BY owner LIMIT $2",
                         {print, static_cast<std::int64_t>(common_after)});
    if (rows.empty() || (rows.size() < common_after && rows.front().number(0) != kAgent))
      add(print);
  }
}

void Prints::add_sent(const policy::Traces& traces, std::int64_t time) {
  for (const auto* prints : {&traces.runs, &traces.identifiers}) {
    for (const std::int64_t print : keyed(*prints)) {
      const auto rows = transaction_.run(
          "SELECT owner, time FROM prints WHERE print = $1 ORDER BY owner LIMIT 1", {print});
      if (rows.empty() || (rows[0].number(0) == kAgent && rows[0].number(1) < time / kDay))
        transaction_.run(
            "INSERT INTO prints VALUES ($1, $2, $3) ON CONFLICT (print, owner) DO UPDATE SET time "
            "= $3",
            {print, kAgent, time / kDay});
    }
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
  const std::int64_t own = owner_number(key_, reader);
  return std::ranges::any_of(keyed(prints), [&](std::int64_t print) {
    const auto rows =
        transaction_.run("SELECT owner FROM prints WHERE print = $1 ORDER BY owner LIMIT $2",
                         {print, static_cast<std::int64_t>(common_after)});
    return !rows.empty() && rows.size() < common_after &&
           std::ranges::none_of(
               rows,
               [&](const Row& row) { return row.number(0) == kAgent || row.number(0) == own; });
  });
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
