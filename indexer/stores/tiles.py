"""Dot products of 16-bit vectors, a tile at a time.

Processors multiply these twice as fast as floats, but BLAS has no routine for them and Numba does not find the way
by itself. So the loop is spelled out in LLVM's portable vector operations. It is right on any processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
# A tile's sums must all fit into registers.
ROWS, COLUMNS = 6, 64 if "+avx512bw" in _FEATURES else 16
_LANES = 16


def column_tiles(codes: np.ndarray) -> np.ndarray:
    """Rows of even length as `multiply_tile` wants its columns, COLUMNS to a tile, filled up with zeros."""
    tiles, pairs = -(-len(codes) // COLUMNS), codes.shape[1] // 2
    filled = np.pad(codes, ((0, tiles * COLUMNS - len(codes)), (0, 0)))
    # A load that straddles two cache lines costs twice as much.
    room = np.empty(filled.size + 32, np.int16)
    aligned = room[-room.ctypes.data % 64 // 2 :][: filled.size].reshape(tiles, pairs, COLUMNS, 2)
    aligned[:] = filled.reshape(tiles, COLUMNS, pairs, 2).swapaxes(1, 2)
    return aligned


@intrinsic
def multiply_tile(_: Any, rows: Any, columns: Any, products: Any) -> Any:
    """products[r, c] = rows[r] · column c, for ROWS rows and one of `column_tiles`. All three are contiguous."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        left, right, out = (
            context.make_array(t)(context, builder, a) for t, a in zip(signature.args, arguments, strict=True)
        )
        whole, index, pairs = ir.IntType(32), ir.IntType(64), builder.extract_value(right.shape, 0)
        sums, halves = ir.VectorType(whole, _LANES), ir.VectorType(ir.IntType(16), 2 * _LANES)
        wide = ir.VectorType(whole, 2 * _LANES)

        def place(array: Any, kind: Any, at: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [at])

        def pick(vector: Any, lanes: Any) -> Any:
            return builder.shuffle_vector(vector, vector, sums(list(lanes)))

        groups = COLUMNS // _LANES
        totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in range(ROWS * groups)]
        with cgutils.for_range(builder, pairs) as loop:
            first = builder.mul(loop.index, index(groups))
            loaded = [builder.load(place(right, halves, builder.add(first, index(g))), align=2) for g in range(groups)]
            for row in range(ROWS):
                pair = builder.load(
                    place(left, whole, builder.add(builder.mul(pairs, index(row)), loop.index)), align=2
                )
                repeated = builder.bitcast(
                    pick(builder.insert_element(sums(None), pair, whole(0)), [0] * _LANES), halves
                )
                for total, column in zip(totals[row * groups :], loaded, strict=False):
                    both = builder.mul(builder.sext(repeated, wide), builder.sext(column, wide))
                    step = builder.add(pick(both, range(0, 2 * _LANES, 2)), pick(both, range(1, 2 * _LANES, 2)))
                    builder.store(builder.add(builder.load(total), step), total)
        for at, total in enumerate(totals):
            builder.store(builder.load(total), place(out, sums, index(at)), align=4)

    return types.void(rows, columns, products), emit
