#pragma once

#include <string>

#include "gateway/store/store.hpp"

namespace postern::store {

// Applies the migrations that the store lacks. Throws if a later release has written it.
void migrate(Transaction& transaction);

// This installation's secret, made on first use. It keys message IDs and label tags.
std::string secret_key(Transaction& transaction);

}  // namespace postern::store
