#pragma once

#include "gateway/store/store.hpp"

namespace postern::store {

// Applies the migrations that the store lacks. Throws if a later release has written it.
void migrate(Transaction& transaction);

}  // namespace postern::store
