#include "gateway/flows/in_flight.hpp"

#include <mutex>
#include <set>

#include "gateway/store/leases.hpp"
#include "gateway/system/clock.hpp"

namespace postern {
namespace {

std::mutex mutex;
std::multiset<std::string> under_way;

}  // namespace

InFlight::InFlight(std::string id) : id_(std::move(id)) {
  const std::lock_guard lock(mutex);
  under_way.insert(id_);
}

InFlight::~InFlight() {
  const std::lock_guard lock(mutex);
  under_way.erase(under_way.find(id_));
}

bool is_abandoned(store::Transaction& transaction, const std::string& id, const std::string& node) {
  if (node != store::this_node()) return !store::holds_a_lease(transaction, node, now());
  const std::lock_guard lock(mutex);
  return !under_way.contains(id);
}

}  // namespace postern
