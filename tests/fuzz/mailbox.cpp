// The commands of an agent that has logged in and opened a folder with one message.
#include "support/imap_client.hpp"
#include "target.hpp"

namespace postern {
namespace {

class Inbox {
 public:
  Inbox() {
    require(desk_.submit(desk_.inbound("one", "pass", "reader")).fate == Fate::delivered);
    require(mime::contains(converse(""), "* 1 EXISTS"));
    changes_at_start_ = changes();
  }

  std::string converse(std::string_view input) {
    testing::ImapClient client(desk_);
    return client.send("a LOGIN reader secret\r\nb EXAMINE INBOX\r\n" + std::string(input));
  }

  bool is_changed() const { return changes() != changes_at_start_; }

 private:
  std::string changes() const { return desk_.column("SELECT total_changes()").at(0); }

  testing::Desk desk_;
  std::string changes_at_start_;
};

}  // namespace

void fuzz(std::string_view input) {
  // Made at once, so that it ends before the OpenSSL that it starts.
  static std::optional<Inbox> inbox(std::in_place);
  if (inbox->is_changed()) inbox.emplace();
  require(inbox->converse(input).ends_with("\r\n"));
}

}  // namespace postern
