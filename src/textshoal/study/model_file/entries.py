"""The entries of a model file: JSON headers and .npy arrays in a zip, with no pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from textshoal.errors import TextshoalError
from textshoal.runtime.arrays import Array, Matrix

MODEL, DECISIONS, COUNTS = "model.json", "decisions.json", "counts.json"
PRESENT = "present"  # stands for the state of the file's own decisions
MOST_BYTES = 2 << 30
MOST_HEADER_BYTES = 256 << 20
TRIED_ENTRIES = 10_000
_CSR = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Entries:
    """Entries are read only through checks of their shapes and ranges, because the kernels check no bounds."""

    headers: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)

    def __or__(self, other: "Entries") -> "Entries":
        return Entries(self.headers | other.headers, self.arrays | other.arrays)

    @classmethod
    def read(cls, path: Path, content: IO[bytes] | None = None) -> "Entries":
        with zipfile.ZipFile(content or path) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
            headers = [name for name in (MODEL, DECISIONS, COUNTS) if name in sizes]
            unpacked = sum(entry.file_size for entry in archive.infolist())
            if unpacked > MOST_BYTES or any(sizes[name] > MOST_HEADER_BYTES for name in headers):
                raise TextshoalError(
                    f"{path} unpacks to {unpacked >> 20:,} MB, too large for a model; check that it is one."
                )
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in sizes
                if name.endswith(".npy")
            }
            if not all(array.dtype.kind in "iuf" and np.isfinite(array).all() for array in arrays.values()):
                raise ValueError("arrays must hold finite numbers")
            return cls({name: json.loads(archive.read(name)) for name in headers}, arrays)

    def write(self, file: IO[bytes]) -> None:
        """Write the zip. ZipInfo's fixed date keeps the same entries the same bytes."""
        with zipfile.ZipFile(file, "w") as archive:
            for name, header in self.headers.items():
                archive.writestr(zipfile.ZipInfo(name), json.dumps(header), zipfile.ZIP_DEFLATED, 1)
            for name, array in self.arrays.items():
                buffer = io.BytesIO()
                np.save(buffer, array, allow_pickle=False)
                method = zipfile.ZIP_DEFLATED if _shrinks_well(array) else zipfile.ZIP_STORED
                archive.writestr(zipfile.ZipInfo(f"{name}.npy"), buffer.getvalue(), method, 1)

    def as_bytes(self) -> bytes:
        buffer = io.BytesIO()
        self.write(buffer)
        return buffer.getvalue()

    def put_fields(self, prefix: str, owner: object, names: Iterable[str]) -> None:
        self.arrays.update({prefix + name: getattr(owner, name) for name in names})

    def put_matrix(self, prefix: str, matrix: Matrix) -> None:
        self.put_fields(prefix, matrix, _CSR)

    def matrix(self, prefix: str, n_rows: int, n_columns: int) -> Matrix:
        matrix = sparse.csr_array(tuple(self.arrays[prefix + name] for name in _CSR), shape=(n_rows, n_columns))
        matrix.check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():  # SciPy skips this with no entries
            raise ValueError("the rows of a matrix overlap")
        return matrix

    def shaped(self, name: str, *shape: int) -> Array:
        array = self.arrays[name]
        if array.shape != shape:
            raise ValueError(f"{name} has the wrong shape")
        return array

    def whole(self, name: str, least: int, limit: int, *shape: int) -> Array:
        """Return an array of whole numbers from `least` and below `limit`: of this shape, or a list of any length."""
        array = self.shaped(name, *(shape or [len(self.arrays[name])]))
        if array.dtype.kind not in "iu" or (array.size and not least <= array.min() <= array.max() < limit):
            raise ValueError(f"{name} is out of range")
        return array

    def keys(self, name: str) -> Array:
        keys = self.shaped(name, len(self.arrays[name]))
        if keys.dtype != np.uint64 or (keys[1:] < keys[:-1]).any():
            raise ValueError(f"{name} are not sorted keys")
        return keys


def _shrinks_well(array: Array) -> bool:
    """Try the start of an array. Hashes and sums take long to deflate, and hardly shrink."""
    start = array.flat[:TRIED_ENTRIES].tobytes()
    return len(zlib.compress(start, 1)) < len(start) / 3
