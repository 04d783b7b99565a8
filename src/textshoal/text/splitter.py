"""The kernel that splits UTF-8 at white space and numbers the distinct pieces."""

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import kernel, uint64

END = 0
SPACE = 32
FULL_STOP = 46
# Marks that are cut off a piece's start and end. That halves the pieces that the word pattern has to read.
OPENS = np.isin(np.arange(256), list(b'(["'))
CLOSES = np.isin(np.arange(256), list(b'.,;:!?)]"'))


@kernel
def number_pieces(data: Array, slots: Array, ids: Array, indptr: Array, distinct: Array, starts: Array) -> int:
    """Give each run of bytes above SPACE the number of its first occurrence. Returns how many are distinct.

    Piece 0 is a full stop, and stands for the marks that are cut off either end of another.

    data: the texts, each closed by END. slots: a hash table of zeros, a power of two larger than the pieces.
    ids and indptr (texts + 1,) receive the numbers by text. Piece p is written to `distinct`, followed by END,
    from starts[p] up to starts[p + 1].
    """
    one, mask, first = uint64(1), uint64(len(slots) - 1), uint64(0)
    distinct[0], distinct[1], starts[1] = FULL_STOP, END, 2
    n_ids, n_texts, n_distinct = 0, 0, 1
    for at in range(uint64(len(data))):
        if data[at] > SPACE:
            continue
        left, right = first, at
        while left < right and OPENS[data[left]]:
            left += one
        while left < right and CLOSES[data[right - one]]:
            right -= one
        if left > first:
            ids[n_ids] = 0
            n_ids += 1
        if left < right:
            length, code = right - left, uint64(0)
            for offset in range(length):
                code = (code + data[left + offset]) * uint64(0x9E3779B97F4A7C15)
            slot = (code >> uint64(32)) & mask
            while slots[slot]:
                start, same = uint64(starts[slots[slot]]), uint64(0)
                while same < length and distinct[start + same] == data[left + same]:
                    same += one
                if same == length and distinct[start + length] == END:
                    break
                slot = (slot + one) & mask
            if not slots[slot]:
                start = uint64(starts[n_distinct])
                for offset in range(length):
                    distinct[start + offset] = data[left + offset]
                distinct[start + length] = END
                slots[slot], starts[n_distinct + 1] = n_distinct, np.int64(start + length) + 1
                n_distinct += 1
            ids[n_ids] = slots[slot]
            n_ids += 1
        if right < at:
            ids[n_ids] = 0
            n_ids += 1
        if data[at] == END:
            n_texts += 1
            indptr[n_texts] = n_ids
        first = at + one
    return n_distinct
