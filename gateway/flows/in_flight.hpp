// What was recorded as under way, and whether anyone is still at it.
#pragma once

#include "gateway/store/store.hpp"

namespace postern {

// This process is working on the message, for as long as this lives.
class InFlight {
 public:
  explicit InFlight(std::string id);
  InFlight(const InFlight&) = delete;
  ~InFlight();

 private:
  std::string id_;
};

// Its node has died, or it is ours and the store failed before its end could be recorded.
bool is_abandoned(store::Transaction& transaction, const std::string& id, const std::string& node);

// Runs `mend` on each item that `find` gives. Mostly there is none, and then nothing is written.
template <typename Find, typename Mend>
void recover(store::Store& store, const Find& find, const Mend& mend) {
  if (store.look(find).empty()) return;
  store.transact([&](store::Transaction& transaction) {
    for (auto& item : find(transaction)) mend(transaction, item);
  });
}

}  // namespace postern
