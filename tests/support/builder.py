"""Runs writes in forked processes, so that fifty can be killed without paying fifty start-ups.

It reads `[verb, keywords, seconds]` lines, kills each write after that long, and prints how long it lived.
"""

import json
import os
import signal
import sys
import time

import pivots
import pivots.indexer.edit
import pivots.indexer.stores.elastic.alias

pivots.indexer.edit.STALE = 99  # compaction is killed on its own
pivots.index(sys.argv[1], sys.argv[2])  # to load what every write needs
for line in sys.stdin:
    verb, keywords, seconds = json.loads(line)
    started = time.perf_counter()
    if not (child := os.fork()):
        signal.alarm(60)  # a write that is stuck fails the test, and is not left behind
        getattr(pivots, verb)(**keywords)
        os._exit(0)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(json.dumps([status, time.perf_counter() - started]), flush=True)
