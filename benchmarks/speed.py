"""Each stage beside its peer, and whole commands, in one run. docs/speed.md has the method."""

import os
from contextlib import ExitStack
from functools import partial

import harness
from timing import cluster, commands, edits, embedded, features, pictures, scale
from timing.bench import Bench

PARTS = {
    "encoding": pictures.encoding,  # first, as the threads of faiss and bm25s slow torch down
    "text": embedded.text_pivots,
    "images": embedded.image_pivots,
    "features": features.features,
    "commands": commands.commands,
    "full": commands.full,
    "elasticsearch": cluster.elasticsearch,
    "cluster-commands": commands.cluster_commands,
    "approximate": cluster.approximate,
    "edits": partial(edits.edits, store="embedded"),
    "tenfold": partial(scale.growth, store="embedded"),
}
ON_REQUEST = {
    "cluster-edits": partial(edits.edits, store="elasticsearch"),
    "tenfold-cluster": partial(scale.growth, store="elasticsearch"),
    "tenfold-approximate": partial(cluster.approximate, size="large"),
}

if __name__ == "__main__":
    parser = harness.options(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS | ON_REQUEST, default=list(PARTS))
    parser.add_argument("--times", type=int, default=10, help="the multiple of COCO's size in the tenfold parts")
    options = parser.parse_args()
    with ExitStack() as stack:
        bench = Bench(options.data, stack.enter_context(harness.scratch()), stack, options.times)
        os.environ["PIVOTS_CACHE"] = str(bench.work / "cache")  # it will hold gigabytes of made-up indexes
        chosen = [part for name, part in (PARTS | ON_REQUEST).items() if name in options.only]
        harness.print_table(("", "pivots", "Peer", "Ratio", "Target"), (row for part in chosen for row in part(bench)))
