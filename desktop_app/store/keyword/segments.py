"""All contact with Whoosh's internals: segments written from arrays, and read back into them.

Whoosh's own writer and matchers handle one posting at a time in Python. These write the same format with
numpy, and Whoosh's own reader opens the result. Each term is one uncompressed block whose pickle has
fixed-width items, so that it can be read as an array without being unpickled.
"""

import errno
import os
import pickle
import struct
import sys
import threading
import warnings
import weakref
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from desktop_app.errors import IndexCorruptionError
from desktop_app.file_access import open_shared
from desktop_app.text.postings_builder import PostingsBatch

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it was written for older Pythons
    from whoosh import analysis, columns, fields, formats, index
    from whoosh.codec import whoosh3
    from whoosh.filedb.filestore import FileStorage
    from whoosh.filedb.filetables import HashReader
    from whoosh.util.numeric import byte_to_length

FIELD = "text"
SCHEMA = fields.Schema(
    text=fields.FieldType(formats.Frequency(), analysis.SpaceSeparatedTokenizer(), scorable=True),
    passage=fields.COLUMN(columns.NumericColumn("q")),
)
Segment = Any  # whoosh3.W3Segment, with our `checksums`
_INDEX_NAME = "MAIN"
_FIELD_KEY = b"\0\0"
_IDS_SUFFIX, _LENGTHS_SUFFIX = ".passage.col", f"._{FIELD}_len.col"
_LENGTH_OF_BYTE = np.array([byte_to_length(byte) for byte in range(256)])
_BLOCK_HEADER_SIZE = 35  # bytes before a block's first id
_BLOCK_OVERHEAD = _BLOCK_HEADER_SIZE + 9  # bytes of a block besides its 4 per posting
_TERM_INFO = struct.Struct("!5xI14xqi")  # passage count, block offset, block size
_TERM_CACHE_SIZE = 2000
_TERM_OFFSET = 8 + len(_FIELD_KEY)  # in a record of the term table
_FIRST_HAN_BYTE = b"\xe2"  # every other term starts below U+2000
_SLOT = np.dtype([("hash", ">u4"), ("offset", ">i8")])

Bytes = NDArray[np.uint8]


@contextmanager
def _detect_corruption() -> Iterator[None]:
    """Raise `IndexCorruptionError` if an index file is missing or cannot be decoded.

    Failures of the environment, such as a denied permission or too many open files, propagate unchanged.
    """
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # a corrupt pickle can raise any exception type
        # A corrupt offset causes EINVAL.
        if isinstance(error, OSError) and error.errno not in (None, errno.ENOENT, errno.EINVAL):
            raise
        raise IndexCorruptionError from error


def get_latest_generation(directory: Path) -> int:
    """Return the generation number of the latest commit, or -1 before the first."""
    return (
        int(index.TOC._latest_generation(FileStorage(str(directory)), _INDEX_NAME))
        if directory.is_dir()
        else -1
    )


@_detect_corruption()
def read_commit(directory: Path) -> list[Segment]:
    segments: list[Segment] = index.TOC.read(FileStorage(str(directory)), _INDEX_NAME, schema=SCHEMA).segments
    return segments


def write_commit(directory: Path, segments: list[Segment], generation: int) -> None:
    storage = FileStorage(str(directory))
    index.TOC(SCHEMA, segments, generation).write(storage, _INDEX_NAME)
    index.clean_files(storage, _INDEX_NAME, generation, segments)


def list_deleted_positions(segment: Segment) -> list[int]:
    return list(segment.deleted_docs())


def read_passage_ids(directory: Path, segment: Segment) -> NDArray[np.int64]:
    return _read_column(directory, segment, _IDS_SUFFIX, ">i8").astype(np.int64)


@_detect_corruption()
def is_intact(directory: Path, segment: Segment, *, thorough: bool) -> bool:
    """Verify a segment's checksums. Unless `thorough`, skip files older than the last commit."""
    commit_time = 0 if thorough else max(toc.stat().st_mtime_ns for toc in directory.glob("*.toc"))
    files = {directory / segment.make_filename(suffix): crc for suffix, crc in segment.checksums.items()}
    return all(
        file.stat().st_mtime_ns < commit_time or zlib.crc32(file.read_bytes()) == crc
        for file, crc in files.items()
    )


def write_segment(directory: Path, ids: NDArray[np.int64], inverted: PostingsBatch) -> Segment:
    segment = whoosh3.W3Segment(whoosh3.W3Codec(), _INDEX_NAME, doccount=len(ids))
    lengths = np.minimum(np.searchsorted(_LENGTH_OF_BYTE, inverted.lengths), 255).astype(np.uint8)
    counts = np.minimum(inverted.counts, 255).astype(np.uint8)
    blocks, term_infos = _encode_postings(inverted, counts, int(lengths.min()), int(lengths.max()))
    files = {
        ".pst": blocks.tobytes(),
        ".trm": _encode_term_table(inverted, term_infos),
        _IDS_SUFFIX: ids.astype(">i8").tobytes(),
        _LENGTHS_SUFFIX: lengths.tobytes(),
    }
    for suffix, data in files.items():
        (directory / segment.make_filename(suffix)).write_bytes(data)
    segment._fieldlengths = {FIELD: int(inverted.lengths.sum())}
    segment.checksums = {suffix: zlib.crc32(data) for suffix, data in files.items()}
    return segment


def _pack_records(count: int, *items: bytes | tuple[str, Any]) -> Bytes:
    """Return `count` rows of bytes. Each item is a constant field, or a dtype and one value per row."""
    typed = [(f"V{len(item)}", item) if isinstance(item, bytes) else item for item in items]
    records = np.empty(count, [(str(i), dtype) for i, (dtype, _) in enumerate(typed)])
    for i, (_, values) in enumerate(typed):
        records[str(i)] = values
    return records.view(np.uint8).reshape(count, records.itemsize)


def _interleave_parts(count: int, *parts: Bytes | tuple[Bytes, NDArray[np.int64]]) -> Bytes:
    """Concatenate the first element of each part, then the second of each, up to `count`.

    A part is a matrix of fixed-size elements, or a byte array and the sizes of its elements.
    """
    sized = [part if isinstance(part, tuple) else (part, np.full(count, part.shape[1])) for part in parts]
    sizes = np.stack([size for _, size in sized], axis=1).ravel()
    owner = np.repeat(np.tile(np.arange(len(parts), dtype=np.uint8), count), sizes)
    joined = np.empty(len(owner), np.uint8)
    for i, (data, _) in enumerate(sized):
        joined[owner == i] = data.ravel()
    return joined


def _encode_postings(
    inverted: PostingsBatch, counts: Bytes, min_length: int, max_length: int
) -> tuple[Bytes, Bytes]:
    """Return the postings file, and each term's entry for the term table."""
    terms, starts, sizes = len(inverted.terms), inverted.bounds[:-1], np.diff(inverted.bounds)
    first, last = inverted.text_indices[starts], inverted.text_indices[inverted.bounds[1:] - 1]
    gaps = np.diff(inverted.text_indices, prepend=0)
    gaps[starts] = first
    max_counts = np.maximum.reduceat(counts, starts)
    block_sizes = _BLOCK_OVERHEAD + 4 * sizes
    # fmt: off
    blocks = _interleave_parts(
        terms,
        _pack_records(
            terms, whoosh3.WHOOSH3_HEADER_MAGIC, (">i4", 8 - block_sizes),
            # (postings, last id, highest count, compression, shortest, longest)
            b"\x80\x03(J", ("<i4", sizes), b"J", ("<i4", last), b"K", ("u1", max_counts),
            b"K\0K%cK%ct." % (min_length, max_length),
            # ((gap, gap, ...), counts as bytes, None)
            b"\x80\x03((",
        ),
        (_pack_records(len(gaps), b"M", ("<u2", gaps)), 3 * sizes),
        _pack_records(terms, b"tB", ("<i4", sizes)),
        (counts, sizes),
        _pack_records(terms, b"Nt."),
    )
    term_infos = _pack_records(
        terms, b"\0", (">f4", np.add.reduceat(counts, starts, dtype=np.int64)), (">u4", sizes),
        bytes([min_length, max_length]), (">f4", max_counts), (">u4", first), (">u4", last),
        (">i8", block_sizes.cumsum() - block_sizes), (">i4", block_sizes),
    )
    # fmt: on
    return blocks, term_infos


def _encode_term_table(inverted: PostingsBatch, term_infos: Bytes) -> bytes:
    """Return Whoosh's ordered hash file: sorted records, 256 hash tables, a directory and extras."""
    order = sorted(range(len(inverted.terms)), key=inverted.terms.__getitem__)
    keys = [_FIELD_KEY + inverted.terms[i].encode() for i in order]
    sizes = np.fromiter(map(len, keys), np.int64, len(keys))
    header = b"HSH3\x01" + bytes(8)  # hashed with CRC-32
    records = _interleave_parts(
        len(keys),
        _pack_records(len(keys), (">i4", sizes), (">i4", term_infos.shape[1])),
        (np.frombuffer(b"".join(keys), np.uint8), sizes),
        term_infos[order],
    )
    record_sizes = 8 + sizes + term_infos.shape[1]
    offsets = len(header) + record_sizes.cumsum() - record_sizes
    slots, table_sizes = _build_hash_tables(np.fromiter(map(zlib.crc32, keys), np.int64, len(keys)), offsets)
    table_offsets = len(header) + len(records) + (table_sizes.cumsum() - table_sizes) * _SLOT.itemsize
    directory = _pack_records(256, (">i8", table_offsets), (">i4", table_sizes))
    extras = {
        "fieldmap": {FIELD: 0},
        "indextype": "I",
        "indexlen": len(keys),
        "words": "\n".join(inverted.words),
    }
    tail = pickle.dumps(extras, 2) + offsets.astype(">u4").tobytes()
    return b"".join(
        [header, records.tobytes(), slots.tobytes(), directory.tobytes(), tail, struct.pack("!i", len(tail))]
    )


def _build_hash_tables(
    hashes: NDArray[np.int64], offsets: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Return the slots and table sizes, by linear probing vectorized over all keys."""
    table = hashes & 255
    sizes = 2 * np.bincount(table, minlength=256)
    base, size = (sizes.cumsum() - sizes)[table], sizes[table]
    owner = np.full(int(sizes.sum()), -1)
    pending, step = np.arange(len(hashes)), 0
    while len(pending):
        candidates = base[pending] + ((hashes[pending] >> 8) + step) % size[pending]
        free = owner[candidates] < 0
        owner[candidates[free]] = pending[free]
        pending, step = pending[owner[candidates] != pending], step + 1
    slots, occupied = np.zeros(len(owner), _SLOT), owner >= 0
    slots["hash"][occupied], slots["offset"][occupied] = hashes[owner[occupied]], offsets[owner[occupied]]
    return slots, sizes


@_detect_corruption()
def _read_column(directory: Path, segment: Segment, suffix: str, dtype: str) -> NDArray[Any]:
    values = np.fromfile(directory / segment.make_filename(suffix), dtype)
    if len(values) != segment.doc_count_all():
        raise ValueError(f"{suffix} has {len(values)} values, expected {segment.doc_count_all()}")
    return values


class SegmentReader:
    def __init__(self, directory: Path, segment: Segment) -> None:
        self.ids = read_passage_ids(directory, segment)
        self.lengths = _LENGTH_OF_BYTE[_read_column(directory, segment, _LENGTHS_SUFFIX, "u1")].astype(
            np.float32
        )
        storage = FileStorage(str(directory))
        with _detect_corruption(), closing(HashReader.open(storage, segment.make_filename(".trm"))) as table:
            self._tables: list[tuple[int, int]] = table.tables
            self._term_count: int = table.extras["indexlen"]
            self.words: str = "\n" + table.extras["words"] + "\n"
            """The segment's unstemmed words, sorted and separated by newlines."""
        # Not memory-mapped: reading a truncated mapping raises SIGBUS.
        with _detect_corruption():
            self._term_file = open_shared(directory / segment.make_filename(".trm"), buffering=0)
            self._postings_file = open_shared(directory / segment.make_filename(".pst"), buffering=0)
        self._lock = threading.Lock()
        self._term_info_cache: dict[str, tuple[int, ...]] = {}
        # A search on another thread may still be reading when a commit drops this segment.
        self.close = weakref.finalize(self, _close_files, self._term_file, self._postings_file)

    def _read_bytes(self, file: BinaryIO, offset: int, size: int) -> bytes:
        if offset < 0:
            raise IndexCorruptionError
        if sys.platform != "win32":
            data = os.pread(file.fileno(), size, offset)
        else:
            with self._lock:
                file.seek(offset)
                data = file.read(size)
        if len(data) != size:
            raise IndexCorruptionError
        return data

    @cached_property
    def non_han_terms(self) -> str:
        """The terms that are not Chinese, each between newlines. Read on first use."""
        with _detect_corruption():
            file, size = self._term_file, 4 * self._term_count
            offset_bytes = self._read_bytes(file, os.fstat(file.fileno()).st_size - 4 - size, size)
            offsets = np.append(np.frombuffer(offset_bytes, ">u4").astype(np.int64), self._tables[0][0])
            count = bisect_left(
                offsets[:-1], _FIRST_HAN_BYTE, key=lambda at: self._read_bytes(file, at + _TERM_OFFSET, 1)
            )
            records = np.frombuffer(self._read_bytes(file, 0, offsets[count]), np.uint8)
            # Each term is copied with the byte after it, which becomes the separator.
            sizes = np.diff(offsets[: count + 1]) - _TERM_OFFSET - _TERM_INFO.size + 1
            if count and not 0 < sizes.min() <= sizes.max() <= len(records):
                raise ValueError("the term offsets do not ascend")
            ends = sizes.cumsum()
            shifts = np.repeat(offsets[:count] + _TERM_OFFSET - (ends - sizes), sizes)
            terms = records[shifts + np.arange(len(shifts))]
            terms[ends - 1] = ord("\n")
            return "\n" + terms.tobytes().decode()

    def _get_term_info(self, term: str) -> tuple[int, ...]:
        if not (info := self._term_info_cache.get(term)):
            if len(self._term_info_cache) > _TERM_CACHE_SIZE:
                self._term_info_cache = {}
            info = self._term_info_cache[term] = self._read_term_info(term)
        return info

    def _read_term_info(self, term: str) -> tuple[int, ...]:
        """Return (passage count, block offset, block size), in half as many reads as Whoosh's lookup."""
        key = _FIELD_KEY + term.encode()
        key_hash = zlib.crc32(key)
        start, slots = self._tables[key_hash & 255]
        header = struct.pack("!ii", len(key), _TERM_INFO.size) + key
        for step in range(slots):
            slot = start + ((key_hash >> 8) + step) % slots * _SLOT.itemsize
            slot_hash, offset = struct.unpack("!Iq", self._read_bytes(self._term_file, slot, _SLOT.itemsize))
            if not offset:
                break
            if slot_hash == key_hash and (
                record := self._read_bytes(self._term_file, offset, len(header) + _TERM_INFO.size)
            ).startswith(header):
                return _TERM_INFO.unpack_from(record, len(header))
        return 0, 0, 0

    def get_passage_frequency(self, term: str) -> int:
        """Return the number of passages that contain `term`, including deleted ones."""
        return self._get_term_info(term)[0]

    def read_postings(self, term: str) -> tuple[NDArray[np.int32], Bytes] | None:
        """Return the positions of the passages that contain `term`, and its frequency in each."""
        count, offset, size = self._get_term_info(term)
        if not count:
            return None
        if size != _BLOCK_OVERHEAD + 4 * count:
            raise IndexCorruptionError
        block = self._read_bytes(self._postings_file, offset, size)
        gaps: NDArray[np.uint16] = np.ndarray(count, "<u2", block, _BLOCK_HEADER_SIZE + 1, (3,))
        positions = gaps.cumsum(dtype=np.int32)
        if not block.startswith(whoosh3.WHOOSH3_HEADER_MAGIC) or not 0 <= positions[-1] < len(self.ids):
            raise IndexCorruptionError
        return positions, np.frombuffer(block, np.uint8, count, size - 3 - count)


def _close_files(*files: Any) -> None:
    for file in files:
        file.close()
