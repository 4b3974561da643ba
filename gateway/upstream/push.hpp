// Writes what the agent has done through to the upstream mailbox.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/upstream/folders.hpp"
#include "gateway/upstream/remote.hpp"

namespace postern::upstream {

class Push {
 public:
  Push(store::Store& store, Remote& remote, const Listing& listing, const Agent& agent)
      : store_(store), remote_(remote), listing_(listing), agent_(agent) {}

  // Takes one step for the first letter, and for those that only need the same flags. A letter
  // stays due until nothing is left. What the server declines is tried again later.
  void advance(std::vector<store::Letter> due);

  // Makes the folder upstream if it is not there.
  store::Folder reach(std::int64_t folder);

 private:
  void append(const store::Letter& letter);
  void copy(const store::Letter& letter);
  mailbox::Flags store_flags(const std::vector<store::Letter>& alike);  // returns those now there
  void move(const store::Letter& letter, const mailbox::Flags& flags);
  void discard(const store::Letter& letter);

  Response move_to(Uid uid, const store::Folder& target);
  void expunge(Uid uid);
  void link(const store::Letter& letter, const store::Folder& folder, const Response& answer,
            const std::string& flags);
  void edit(const store::Letter& letter, const std::function<void(store::Letter&)>& change);
  void put_off(const store::Letter& letter, std::int64_t seconds);
  std::vector<store::Letter> namesakes(const store::Letter& letter);

  store::Store& store_;
  Remote& remote_;
  const Listing& listing_;
  const Agent& agent_;
};

}  // namespace postern::upstream
