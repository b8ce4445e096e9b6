"""Times one replay for paging.mjs, and prints its processor time and its faults as JSON.

paging.py libcachesim TRACE POLICY FRAMES [HASHPOWER]
paging.py numalab BINARY ARGUMENT...
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path


def libcachesim(trace, policy, frames, hashpower=None):
    """Counts from making the cache to the last request, and so leaves out starting Python."""
    import libcachesim as lcs

    start = time.process_time()
    options = {} if hashpower is None else {"hashpower": int(hashpower)}
    cache = getattr(lcs, policy.upper())(cache_size=int(frames), **options)
    numeric_pages = lcs.ReaderInitParam(ignore_obj_size=True, obj_id_is_num=True, obj_id_is_num_set=True)
    reader = lcs.TraceReader(trace, lcs.TraceType.PLAIN_TXT_TRACE, numeric_pages)
    miss_ratio, _ = cache.process_trace(reader)
    seconds = time.process_time() - start
    # Asking the reader for its length takes longer than the replay.
    requests = Path(trace).read_bytes().count(b"\n")
    return {"seconds": seconds, "faults": round(miss_ratio * requests)}


def numalab(*command):
    """Counts the whole process."""
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"seconds": usage.ru_utime + usage.ru_stime, "printed": json.loads(printed)}


print(json.dumps({"libcachesim": libcachesim, "numalab": numalab}[sys.argv[1]](*sys.argv[2:])))
