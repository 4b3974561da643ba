"""Kills the gateway under load, again and again, and accounts for each message that got a 250."""

import argparse
import sys
import time

from load import scratch_stage
from traffic import Account, Traffic, kill_repeatedly, with_two_agents


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    start = time.monotonic()
    with scratch_stage() as stage:
        with Traffic(with_two_agents(stage), customers=3) as traffic:
            stage.start()
            at_start = kill_repeatedly(traffic, options.kills, options.seed)
        elapsed = time.monotonic() - start
        account = Account(traffic)
    print(f"{options.kills} kills under load and {at_start} during a start, in {elapsed:.0f} s")
    print(account.table())
    print(account.audit.stdout, end="")
    sys.exit("\n".join(account.faults()) or None)


if __name__ == "__main__":
    main()
