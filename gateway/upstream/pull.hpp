// Brings one upstream folder's mail through the inbound flow, a little at a time.
#pragma once

#include <deque>
#include <future>
#include <list>

#include "gateway/flows/gateway.hpp"
#include "gateway/upstream/remote.hpp"

namespace postern::upstream {

using Clock = std::chrono::steady_clock;

class Pull {
 public:
  Pull(const Gateway& gateway, const Agent& agent) : gateway_(gateway), agent_(agent) {}

  void step(Remote& remote, const store::Folder& folder);

  // Whether step() has something to do.
  bool is_due(Remote& remote, const store::Folder& folder) const;

 private:
  struct Waiting {
    int tries = 0;
    Clock::time_point not_before;
    bool in_hand = false;
  };
  struct Running {
    Uid uid;
    std::future<void> end;
  };

  std::string window() const;
  void look_for_arrivals(Remote& remote, const store::Folder& folder);
  void look_at_all(Remote& remote, const store::Folder& folder);
  std::vector<Uid> next_batch() const;
  void download(Remote& remote, const store::Folder& folder);
  void judge_some(const store::Folder& folder);
  void collect(const store::Folder& folder);
  void tell_progress(const store::Folder& folder);

  const Gateway& gateway_;
  const Agent& agent_;
  std::map<Uid, Waiting> waiting_;  // every UID that has no letter yet
  std::deque<Fetched> downloaded_;
  std::optional<Uid> highest_at_start_;
  Uid highest_ = 0;
  bool has_changed_ = true;
  Clock::time_point may_survey_;
  Clock::time_point must_survey_;
  Clock::time_point next_progress_;
  bool is_behind_ = false;
  std::list<Running> running_;  // last, so that they end first
};

}  // namespace postern::upstream
