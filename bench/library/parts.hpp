// Each part prints one table. `divisor` shrinks its sizes, for a quick trial of the program itself.
#pragma once

#include "peer.hpp"

namespace bench {

void time_allocation(const Peer& peer, int divisor);
void time_transfers(const Peer& peer, int divisor);
void time_pinned(const Peer& peer, int divisor);
void time_resident(const Peer& peer, int divisor);

}  // namespace bench
