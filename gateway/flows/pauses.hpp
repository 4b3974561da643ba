// The kill switch. Every message asks the store, so a pause holds at once and in every process.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/pauses.hpp"

namespace postern {

// Both throw BadInput for a scope that could match nothing. resume() throws NotFound unless a pause
// has exactly that scope.
void pause(const Gateway& gateway, store::Pause given);
void resume(const Gateway& gateway, const store::PauseScope& scope, const std::string& admin);

std::string describe(const store::PauseScope& scope);

bool is_paused(store::Transaction& transaction, const store::Mail& mail, const Outcome& outcome);

// Approved mail is held already, and only has to wait.
inline Fate fate_in_a_pause(Mode mode) {
  return mode == Mode::released ? Fate::deferred : Fate::held;
}

void note_pause(Outcome& outcome, Fate fate);

// Stops a message that would pass, if a pause covers it. Not even an approval gets past that.
void obey_pauses(store::Transaction& transaction, const store::Mail& mail, Fate if_paused,
                 Outcome& outcome);

void pause_on_canary(const Gateway& gateway, store::Transaction& transaction,
                     const store::Mail& mail, const policy::Policy& policy);

}  // namespace postern
