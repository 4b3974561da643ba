#include "gateway/store/fingerprints.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <boost/endian/arithmetic.hpp>

#include "gateway/store/lists.hpp"
#include "gateway/store/secrets.hpp"
#include "policy/addresses.hpp"
#include "policy/digest.hpp"

namespace postern::store {
namespace {

constexpr std::int64_t kAgent = 0;  // sorts before every correspondent
constexpr std::int64_t kDay = 86'400;

// One statement takes a whole list, since a database may be a round trip away.
constexpr std::string_view kGiven = "(SELECT value FROM json_each($1)) AS given";

constexpr std::size_t kInOneStatement = 50'000;
constexpr std::string_view kRunsUntil = "runs until";

// The column `claim`: how far it is the owner's own.
constexpr std::int64_t kSeen = 0;
constexpr std::int64_t kQuoted = 1;
constexpr std::int64_t kPersonal = 2;

// No look-up reads more rows of one fingerprint than this.
std::int64_t crowd_for(std::size_t common_after) {
  return 6 * static_cast<std::int64_t>(common_after);
}

// $2 is `common_after`, and $3 its crowd. The column `party` is 0 for mail that is not verified.
constexpr std::string_view kIsNobodys =
    "(SELECT min(owner) = 0 OR count(DISTINCT nullif(party, 0)) >= $2 FROM (SELECT owner, party "
    "FROM fingerprints WHERE fingerprint = value ORDER BY owner LIMIT $3) AS few)";

void sort_uniquely(Fingerprints::Keyed& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

std::string as_list(Fingerprints::Keyed values) {
  sort_uniquely(values);
  return json_list(values);
}

void append(Fingerprints::Keyed& to, const Fingerprints::Keyed& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// `others` is sorted.
void remove(Fingerprints::Keyed& values, const Fingerprints::Keyed& others) {
  std::erase_if(values, [&](std::int64_t one) { return std::ranges::binary_search(others, one); });
}

// The table `fingerprints` is in random order, so each index on it would double its cost. These
// lists, in time order, say instead which rows an owner or a day has.
void add_list(Transaction& transaction, std::int64_t owner, std::string_view address,
              std::string_view list, std::int64_t day) {
  transaction.run(
      "INSERT INTO fingerprint_lists (owner, time, address, list) VALUES ($1, $2, $3, $4)",
      {owner, day, address, list});
}

// Erases some of the lists that `condition` selects, and those of their fingerprints that have not
// been seen since the day `before`. False if there were none.
bool erase_lists(Transaction& transaction, const std::string& condition, std::int64_t value,
                 std::int64_t before) {
  const auto lists = transaction.run(
      "SELECT position, owner, list FROM fingerprint_lists WHERE " + condition + " LIMIT 20",
      {value});
  for (const Row& list : lists) {
    transaction.run(
        "DELETE FROM fingerprints WHERE fingerprint IN (SELECT value FROM json_each($1)) "
        "AND owner = $2 AND time < $3",
        {list.text(2), list.number(1), before});
    transaction.run("DELETE FROM fingerprint_lists WHERE position = $1", {list.number(0)});
  }
  return !lists.empty();
}

// Short, since every row has one. Two that are equal only delay a text's becoming common.
std::int64_t party_number(std::string_view key, const Correspondent& correspondent) {
  if (!correspondent.is_verified) return 0;
  return 1 + owner_number(key, "party " + policy::party_behind(correspondent.address)) % 0x7FFFFF;
}

}  // namespace

std::int64_t owner_number(std::string_view key, std::string_view correspondent) {
  if (correspondent.empty()) return 0;
  const std::string digest = policy::keyed_digest(key, {"owner", correspondent});
  return std::stoll(digest.substr(0, 15), nullptr, 16);
}

// AES is the keyed function, since it takes thousands of values in one call. Fingerprints that
// share their upper bits still do.
Fingerprints::Keyed Fingerprints::keyed(std::span<const policy::Fingerprint> fingerprints) const {
  if (fingerprints.empty()) return {};
  constexpr std::uint64_t kOwn = (std::uint64_t{1} << policy::kOwnBits) - 1;
  using Number = boost::endian::little_uint64_t;
  struct Blocks {
    Number upper, zero, whole, one;
  };
  std::vector<Blocks> blocks(fingerprints.size());
  std::ranges::transform(fingerprints, blocks.begin(), [](policy::Fingerprint fingerprint) {
    return Blocks{fingerprint & ~kOwn, 0, fingerprint, 1};
  });
  static const EVP_CIPHER* const aes = EVP_CIPHER_fetch(nullptr, "AES-256-ECB", nullptr);
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                               EVP_CIPHER_CTX_free);
  auto* bytes = reinterpret_cast<unsigned char*>(blocks.data());
  int size = static_cast<int>(blocks.size() * sizeof(Blocks));
  if (EVP_EncryptInit_ex(cipher.get(), aes, nullptr,
                         reinterpret_cast<const unsigned char*>(cipher_key_.data()),
                         nullptr) != 1 ||
      EVP_EncryptUpdate(cipher.get(), bytes, &size, bytes, size) != 1)
    throw std::runtime_error("AES is not available");
  std::vector<std::int64_t> values(fingerprints.size());
  std::ranges::transform(blocks, values.begin(), [](const Blocks& pair) {
    return static_cast<std::int64_t>((pair.upper >> 1 & ~kOwn) | (pair.whole & kOwn));
  });
  return values;
}

Fingerprints::Fingerprints(Transaction& transaction, std::string_view key)
    : transaction_(transaction), key_(key), cipher_key_(policy::keyed_digest(key, {"prints"})) {}

bool Fingerprints::has_runs() {
  return find_secret(transaction_, kRunsUntil).has_value();
}

Fingerprints::Kept Fingerprints::worth_keeping(const policy::Traces& traces,
                                               std::size_t common_after, CommonRuns* common,
                                               std::int64_t time) {
  Kept kept{keyed(traces.seen.words), keyed(traces.quoted.words), keyed(traces.personal.words)};
  append(kept.seen, keyed(traces.seen.identifiers));
  const auto ask = [&] { return has_runs(); };
  if (common != nullptr ? common->has_runs(ask) : ask()) append(kept.seen, keyed(traces.runs));
  Keyed asked;
  for (Keyed* some : {&kept.seen, &kept.quoted, &kept.personal}) {
    if (common != nullptr) common->remove_from(*some, time);
    append(asked, *some);
  }
  Keyed nobodys;
  Keyed someones;
  if (!asked.empty()) {
    for (const Row& row : transaction_.run(
             fmt::format("SELECT value, CASE WHEN {} THEN 1 ELSE 0 END FROM {} WHERE EXISTS "
                         "(SELECT 1 FROM fingerprints WHERE fingerprint = value) ORDER BY value",
                         kIsNobodys, kGiven),
             {as_list(std::move(asked)), static_cast<std::int64_t>(common_after),
              crowd_for(common_after)}))
      (row.number(1) != 0 ? nobodys : someones).push_back(row.number(0));
  }
  if (common != nullptr) common->add(nobodys, time);
  remove(kept.quoted, nobodys);
  remove(kept.personal, nobodys);
  // That they have seen it matters only where it is someone's.
  std::erase_if(kept.seen,
                [&](std::int64_t one) { return !std::ranges::binary_search(someones, one); });

  // The rules contact and link ask who wrote these, however many did.
  append(kept.seen, keyed(traces.contacts));
  append(kept.quoted, keyed(traces.quoted.identifiers));
  append(kept.personal, keyed(traces.personal.identifiers));
  for (Keyed* some : {&kept.seen, &kept.quoted, &kept.personal}) sort_uniquely(*some);
  remove(kept.quoted, kept.personal);
  remove(kept.seen, kept.personal);
  remove(kept.seen, kept.quoted);
  return kept;
}

void Fingerprints::add_written(const Correspondent& writer, const Kept& kept, std::int64_t time,
                               const std::vector<std::string>& copied_to) {
  const std::int64_t owner = owner_number(key_, writer.address);
  const std::int64_t party = party_number(key_, writer);
  const std::int64_t day = time / kDay;
  const std::set<std::string> readers(copied_to.begin(), copied_to.end());
  const std::int64_t circle =
      readers.empty() ? 0
                      : owner_number(key_, fmt::format("circle {} {} {}", writer.address, party,
                                                       fmt::join(readers, " ")));
  for (const std::string& reader : readers) {
    transaction_.run(
        "INSERT INTO circles VALUES ($1, $2, $3, $4, $5) "
        "ON CONFLICT (reader, circle) DO UPDATE SET time = $5 WHERE circles.time < $5",
        {owner_number(key_, reader), circle, owner, party, day});
  }
  Keyed all = kept.seen;
  append(all, kept.quoted);
  append(all, kept.personal);
  if (!all.empty()) add_list(transaction_, owner, writer.address, as_list(std::move(all)), day);
  // Forged mail takes nothing from what the real sender wrote.
  static const std::string insert = fmt::format(
      "INSERT INTO fingerprints SELECT value, $2, $3, $4, $5, $6 FROM {} WHERE 1 = 1 "
      "ON CONFLICT (fingerprint, owner) DO UPDATE SET time = $3, "
      "party = CASE WHEN $4 = 0 THEN fingerprints.party ELSE $4 END, "
      "claim = CASE WHEN $5 > fingerprints.claim THEN $5 ELSE fingerprints.claim END, "
      "circle = CASE WHEN $6 = 0 OR ($4 = 0 AND fingerprints.party <> 0) "
      "THEN fingerprints.circle ELSE $6 END "
      "WHERE fingerprints.time < $3 OR fingerprints.party < $4 OR fingerprints.claim < $5 OR "
      "($6 <> 0 AND fingerprints.circle <> $6)",
      kGiven);
  for (const auto& [claim, values] :
       {std::pair(kSeen, &kept.seen), std::pair(kQuoted, &kept.quoted),
        std::pair(kPersonal, &kept.personal)}) {
    if (!values->empty())
      transaction_.run(insert, {as_list(*values), owner, day, party, claim, circle});
  }
}

void Fingerprints::add_ours(const policy::Marks& ours, std::int64_t strongest_claim,
                            std::int64_t time) {
  Keyed values = keyed(ours.words);
  append(values, keyed(ours.identifiers));
  if (values.empty()) return;
  const std::string list = as_list(std::move(values));
  add_list(transaction_, kAgent, "", list, time / kDay);
  // Every reply has the same footer, so a row that is up to date is not even locked.
  transaction_.run(
      fmt::format(
          "INSERT INTO fingerprints SELECT value, 0, $2, 0, 0, 0 FROM {} WHERE coalesce("
          "(SELECT time < $2 FROM fingerprints WHERE fingerprint = value AND owner = 0), "
          "NOT EXISTS (SELECT 1 FROM fingerprints WHERE fingerprint = value AND claim > $3)) "
          "ON CONFLICT (fingerprint, owner) DO UPDATE SET time = $2 "
          "WHERE fingerprints.time < $2",
          kGiven),
      {list, time / kDay, strongest_claim});
}

void Fingerprints::add_from_agent(const policy::Marks& ours, std::int64_t time) {
  add_ours(ours, kSeen, time);
}

void Fingerprints::add_from_colleague(const policy::Marks& ours, std::int64_t time) {
  add_ours(ours, kQuoted, time);
}

void Fingerprints::add_told(const Correspondent& reader,
                            const std::vector<policy::Fingerprint>& identifiers,
                            std::int64_t time) {
  add_written(reader, {.personal = keyed(identifiers)}, time);
}

std::set<policy::Fingerprint> Fingerprints::written_by(
    const Correspondent& reader, const std::vector<policy::Fingerprint>& fingerprints) {
  std::set<policy::Fingerprint> written;
  if (fingerprints.empty()) return written;
  const Keyed values = keyed(fingerprints);
  std::set<std::int64_t> found;
  for (const Row& row : transaction_.run(
           fmt::format("SELECT value FROM {} WHERE EXISTS (SELECT 1 FROM fingerprints "
                       "WHERE fingerprint = value AND owner = $2 AND party >= $3)",
                       kGiven),
           {as_list(values), owner_number(key_, reader.address), reader.is_verified ? 1 : 0}))
    found.insert(row.number(0));
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (found.contains(values[at])) written.insert(fingerprints[at]);
  }
  return written;
}

std::map<policy::Fingerprint, std::vector<policy::Owner>> Fingerprints::foreign_to(
    const Correspondent& reader, const std::vector<policy::Fingerprint>& fingerprints,
    std::size_t common_after) {
  static const std::string select_foreign = fmt::format(
      "SELECT value, (SELECT count(*) FROM (SELECT 1 FROM fingerprints WHERE fingerprint = value "
      "LIMIT $3) AS few) FROM {} WHERE CASE "
      "WHEN NOT EXISTS (SELECT 1 FROM fingerprints WHERE fingerprint = value AND claim > 0 "
      "AND owner <> $4) THEN 0 "
      "WHEN EXISTS (SELECT 1 FROM fingerprints WHERE fingerprint = value AND owner = $4 "
      "AND party >= $5) THEN 0 "
      "WHEN {} THEN 0 "
      "WHEN EXISTS (SELECT 1 FROM circles CROSS JOIN fingerprints WHERE reader = $4 "
      "AND circles.party >= $5 AND fingerprint = value AND owner = writer "
      "AND fingerprints.circle = circles.circle) THEN 0 ELSE 1 END = 1",
      kGiven, kIsNobodys);
  const std::int64_t owner = owner_number(key_, reader.address);
  const std::int64_t crowd = crowd_for(common_after);
  std::map<policy::Fingerprint, std::vector<policy::Owner>> foreign;
  for (auto rest = std::span(fingerprints); !rest.empty();) {
    const auto some = rest.first(std::min(rest.size(), kInOneStatement));
    rest = rest.subspan(some.size());
    const Keyed values = keyed(some);
    std::map<std::int64_t, std::vector<policy::Owner>> owners;
    Keyed of_few;
    for (const Row& row :
         transaction_.run(select_foreign, {as_list(values), static_cast<std::int64_t>(common_after),
                                           crowd, owner, reader.is_verified ? 1 : 0})) {
      if (row.number(1) < crowd) {
        of_few.push_back(row.number(0));
      } else {
        owners[row.number(0)] = {policy::kAnyOwner};
      }
    }
    if (!of_few.empty()) {
      for (const Row& row :
           transaction_.run(fmt::format("SELECT value, owner FROM {} CROSS JOIN fingerprints "
                                        "WHERE fingerprint = value AND claim > 0 AND owner <> $2",
                                        kGiven),
                            {as_list(std::move(of_few)), owner}))
        owners[row.number(0)].push_back(row.number(1));
    }
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (const auto found = owners.find(values[at]); found != owners.end())
        foreign.emplace(some[at], found->second);
    }
  }
  return foreign;
}

std::map<policy::Owner, std::string> Fingerprints::addresses_of(
    const std::set<policy::Owner>& owners) {
  std::map<policy::Owner, std::string> addresses;
  if (owners.empty()) return addresses;
  for (const Row& row : transaction_.run(
           fmt::format("SELECT value, (SELECT address FROM fingerprint_lists WHERE owner = value "
                       "AND address <> '' LIMIT 1) FROM {} WHERE value <> 0",
                       kGiven),
           {as_list({owners.begin(), owners.end()})})) {
    if (!row.text(1).empty()) addresses[row.number(0)] = row.text(1);
  }
  return addresses;
}

void erase_fingerprints_of(Store& store, std::int64_t owner) {
  while (
      store.write([&](Transaction& one) { return erase_lists(one, "owner = $1", owner, kNever); }))
    continue;
  store.write([&](Transaction& transaction) {
    transaction.run("DELETE FROM circles WHERE reader = $1 OR writer = $1", {owner});
  });
}

void expire_fingerprints(Store& store, std::int64_t before, const std::function<bool()>& go_on) {
  const std::int64_t day = before / kDay;
  while (store.write([&](Transaction& one) { return erase_lists(one, "time < $1", day, day); })) {
    if (!go_on()) return;
  }
  store.write([&](Transaction& transaction) {
    transaction.run("DELETE FROM circles WHERE time < $1", {day});
    if (const auto until = find_secret(transaction, kRunsUntil); until && std::stoll(*until) < day)
      transaction.run("DELETE FROM secrets WHERE name = $1", {kRunsUntil});
  });
}

}  // namespace postern::store
