#pragma once

#include <zip.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mime/model.hpp"

namespace postern::mime {

// A ZIP archive in memory. Each call throws Unreadable if it is damaged, encrypted or past a limit.
class Zip {
 public:
  explicit Zip(std::string_view bytes);

  std::vector<std::string> names() const;
  bool has(const std::string& name) const;

  // Of the archive and of its files.
  std::string comments() const;

  // Empty if there is no such file.
  std::string read(const std::string& name);

 private:
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
  std::size_t room_;
};

// An archive that is no office document: its files become members.
Document read_archive(Zip& zip, const ReadOptions& options);

}  // namespace postern::mime
