"""The kernel that joins cells into the lines of a CSV file."""

import numpy as np

from textshoal.runtime.arrays import Array
from textshoal.runtime.jit import kernel, uint64

QUOTE, COMMA, CARRIAGE_RETURN, LINE_FEED = b'",\r\n'
NEEDS_QUOTES = np.isin(np.arange(256), [QUOTE, COMMA, CARRIAGE_RETURN, LINE_FEED]).astype(np.uint8)


@kernel
def write_lines(data: Array, starts: Array, cells: Array, out: Array) -> int:
    """Write a line for each row of `cells` to `out`, as the csv module would, and return the number of bytes.

    data and starts: packed texts. cells: (rows, columns), the number of each cell's text.
    out has room for two bytes for each one of a cell, and four more.
    """
    one = uint64(1)
    end = uint64(0)
    for row in range(len(cells)):
        for column in range(cells.shape[1]):
            first = uint64(starts[cells[row, column]])
            length = uint64(starts[cells[row, column] + 1]) - first - one
            needs_quotes = length == 0 and cells.shape[1] == 1  # or else the row would be an empty line
            for offset in range(length):
                out[end + offset] = data[first + offset]
                needs_quotes |= NEEDS_QUOTES[data[first + offset]] > 0
            if needs_quotes:
                out[end] = QUOTE
                end += one
                for offset in range(length):
                    out[end] = data[first + offset]
                    out[end + one] = QUOTE  # it stays only after another
                    end += one + uint64(data[first + offset] == QUOTE)
                out[end] = QUOTE
                end += one
            else:
                end += length
            out[end] = COMMA
            end += one
        out[end - one] = CARRIAGE_RETURN
        out[end] = LINE_FEED
        end += one
    return end
