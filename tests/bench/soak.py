"""Steady mail over SMTP, IMAP and the admin API, and what the gateway holds on to meanwhile."""

import argparse
import os
import statistics
import sys
import time

import web
from load import megabytes, scratch_stage
from traffic import Account, Traffic, children, question, with_two_agents

PAGES = ["/api/overview", "/api/held", "/api/messages?text=order", "/metrics", "/readyz"]
# How far the median of the last quarter may lie above that of the second. The first is warm-up.
SLACK = {"MB": 5, "helpers' MB": 2, "descriptors": 5, "threads": 2, "processes": 1}


def sample(pid):
    helpers = children(pid)
    return {
        "MB": megabytes(argparse.Namespace(pid=pid), "VmRSS"),
        "helpers' MB": sum(megabytes(argparse.Namespace(pid=one), "VmRSS") for one in helpers),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": len(os.listdir(f"/proc/{pid}/task")),
        "processes": len(helpers) + sum(len(children(one)) for one in helpers),
    }


def use_console(admin, second):
    answer = admin.call("GET", PAGES[second % len(PAGES)])
    assert answer.status == 200, answer.text
    if second % 10 == 0:
        assert admin.post("/api/policy/try", message=question(second)[2].decode()).status == 200
        for held in admin.get("/api/held")["items"][:1]:
            digest = admin.get(f"/api/held/{held['id']}")["digest"]
            answer = admin.post(f"/api/held/{held['id']}/approve", digest=digest)
            assert answer.status == 200, answer.text


def medians(samples):
    return {name: statistics.median(one[name] for one in samples) for name in SLACK}


def show(title, figures):
    print(f"{title:>12}: " + ", ".join(f"{value:.1f} {name}" for name, value in figures.items()))


def soak(traffic, seconds):
    admin, samples, start = web.log_in(traffic.stage), [], time.monotonic()
    for second in range(1, seconds + 1):
        time.sleep(max(0, start + second - time.monotonic()))
        traffic.check()
        samples.append(sample(traffic.stage.process.pid))
        use_console(admin, second)
        if second % 60 == 0:
            show(f"minute {second // 60}", medians(samples[-60:]))
    elapsed, count = time.monotonic() - start, len(traffic.accepted)
    print(f"{count:,} messages in {elapsed:.0f} s: {count / elapsed:.1f} a second")
    return samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--rate", type=float, default=10, help="messages a second, with replies")
    options = parser.parse_args()
    with scratch_stage() as stage:
        with_two_agents(stage).open_console()
        with Traffic(stage, customers=2, interval=4 / options.rate) as traffic:
            stage.start()
            samples = soak(traffic, 60 * options.minutes)
        account = Account(traffic)
    quarter = len(samples) // 4
    early, late = medians(samples[quarter : 2 * quarter]), medians(samples[-quarter:])
    show("2nd quarter", early)
    show("4th quarter", late)
    show("most", {name: max(one[name] for one in samples) for name in SLACK})
    grown = [f"grown: {name}" for name in SLACK if late[name] > early[name] + SLACK[name]]
    print(account.table())
    sys.exit("\n".join(account.faults() + grown) or None)


if __name__ == "__main__":
    main()
