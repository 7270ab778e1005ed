// Waiting for a session's own thread.
#pragma once

#include "sim/session/session.h"
#include "tests/support/files.h"

namespace dynascope {

inline std::string hash_of(Session& session) {
  std::string hash;
  session.with_run([&](Run& run) { hash = run.state_hash(); }).get();
  return hash;
}

inline bool comes_to_rest(Session& session, Session::Done command) {
  command.get();
  return eventually([&] { return !session.status().playing; });
}

}  // namespace dynascope
