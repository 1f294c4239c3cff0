"""memory_guard.py GROUP GIB: ends the largest process of any member of GROUP whose processes hold more than GIB.

`ulimit` cannot do this: it counts address space, of which davsim reserves a terabyte for the chip's memory.
"""

import grp
import sys
import time
from collections import defaultdict
from contextlib import suppress

import psutil

PERIOD_SECONDS = 1


def guard(users: list[str], most_bytes: float) -> None:
    by_user = defaultdict(list)
    for process in psutil.process_iter(["username", "memory_info"]):
        if process.info["username"] in users and process.info["memory_info"]:
            by_user[process.info["username"]].append((process.info["memory_info"].rss, process.pid, process))
    for user, held in by_user.items():
        if sum(size for size, _, _ in held) > most_bytes:
            size, pid, process = max(held)
            print(f"{user} is over the limit of memory: ending process {pid}, of {size >> 20} MiB", flush=True)
            with suppress(psutil.NoSuchProcess):
                process.kill()


if __name__ == "__main__":
    while True:
        guard(grp.getgrnam(sys.argv[1]).gr_mem, float(sys.argv[2]) * 2**30)
        time.sleep(PERIOD_SECONDS)
