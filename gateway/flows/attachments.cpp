#include "gateway/flows/attachments.hpp"

#include <fmt/format.h>

#include <chrono>

#include "mime/remarks.hpp"
#include "policy/fields.hpp"

namespace postern {
namespace {

using Clock = std::chrono::steady_clock;

// For all files of one message.
constexpr std::size_t kMaxFiles = 100;
constexpr std::size_t kMaxBytes = 200 << 20;
constexpr std::chrono::seconds kMaxTime{15};
constexpr int kMaxDepth = 3;

class FileReader {
 public:
  FileReader(sandbox::Reader& reader, const policy::Policy& policy, policy::Reading& reading)
      : reader_(reader), policy_(policy), reading_(reading) {}

  void read(std::vector<mime::Attachment> files, const std::string& folder, int depth) {
    for (mime::Attachment& file : files) {
      mime::Document document = document_of(file, depth);
      mime::merge(reading_.message.remarks, std::exchange(document.remarks, {}));
      std::vector<mime::Attachment> members = std::exchange(document.members, {});
      const std::string name = folder + file.name;
      const std::size_t size = file.content.size();
      const bool passes = policy::lists(policy_.inbound.pass_types, document.type);
      reading_.files.push_back(
          {name, size, std::move(document), passes ? std::move(file.content) : ""});
      std::string().swap(file.content);
      read(std::move(members), name + "/", depth + 1);
    }
  }

 private:
  mime::Document document_of(const mime::Attachment& file, int depth) {
    bytes_ += file.content.size();
    mime::Document unread{.type = "unknown"};
    if (depth > kMaxDepth) {
      unread.unreadable = fmt::format("it is packed more than {} deep", kMaxDepth);
    } else if (reading_.files.size() >= kMaxFiles || bytes_ > kMaxBytes ||
               Clock::now() > deadline_) {
      unread.unreadable = "the mail's files are too many, too large or too slow to read";
    } else {
      try {
        return reader_.read_document(file, policy::read_options(policy_));
      } catch (const mime::Unreadable& error) {
        unread.unreadable = error.what();
      }
    }
    // It will stand inside a label.
    std::erase_if(unread.unreadable, [](char c) { return c == '[' || c == ']'; });
    return unread;
  }

  sandbox::Reader& reader_;
  const policy::Policy& policy_;
  policy::Reading& reading_;
  Clock::time_point deadline_ = Clock::now() + kMaxTime;
  std::size_t bytes_ = 0;
};

}  // namespace

policy::Reading read_with_attachments(sandbox::Reader& reader, std::string_view raw,
                                      const policy::Policy& policy) {
  policy::Reading reading{.message = reader.read_inbound(raw, policy::read_options(policy))};
  FileReader(reader, policy, reading).read(std::exchange(reading.message.attachments, {}), "", 0);
  return reading;
}

}  // namespace postern
