"""One chunk's table as the bytes of a Parquet file.

Parquet's own checksums leave out the footer, where one changed bit can rename a column or change
its type. So a part carries a checksum of all its bytes, among the footer's metadata: it is that of
the file with zeros in the checksum's place.
"""

import zlib

from freecell._evaluation import tables
from freecell._evaluation.tables import Table

_STAMP_KEY = b"freecell.run"
_CHECKSUM_MARK = b"crc32="
_NO_CHECKSUM = b"00000000"


class Damaged(ValueError):
    """A part that is truncated or corrupt."""


class Foreign(ValueError):
    """A sound Parquet file that is not the part asked for."""


def encode(table: Table, stamp: bytes) -> bytes:
    """`stamp` says which part of which run this is."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    options = {"compression": "zstd", "write_page_checksum": True}
    with pq.ParquetWriter(
        sink,
        table.schema,
        use_dictionary=[*table.column_names[1:], "actions.list.element"],
        **options,
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(
            {_STAMP_KEY: stamp, b"freecell.checksum": _CHECKSUM_MARK + _NO_CHECKSUM}
        )
    return _with_checksum(sink.getvalue().to_pybytes())


def _with_checksum(content: bytes) -> bytes:
    before, mark, rest = content.rpartition(_CHECKSUM_MARK)
    after = rest[len(_NO_CHECKSUM) :]
    checksum = zlib.crc32(mark + _NO_CHECKSUM + after, zlib.crc32(before))
    return b"%b%b%08x%b" % (before, mark, checksum, after)


def decode(content: bytes, stamp: bytes) -> Table:
    # One damaged spot cannot take both the stamp and the mark, so without them this is no part.
    if _with_checksum(content) != content and (stamp in content or _CHECKSUM_MARK in content):
        raise Damaged("its checksum is wrong")
    return _parse(content, stamp)


def decode_version_1(content: bytes, stamp: bytes, key: str) -> Table:
    """Version 1 has no checksum of the footer, so what the footer says is checked."""
    import pyarrow as pa

    table = _parse(content, stamp)
    types = {key: "uint64" if key == "seed" else "int64", "status": "string"}
    types |= dict.fromkeys(tables.COUNTS, "int64") | {"cards_home": "uint8"}
    if table.schema != pa.schema(types) or any(column.null_count for column in table.columns):
        raise Damaged("its columns are not those of a run")
    return tables.from_version_1(table)


def _parse(content: bytes, stamp: bytes) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        part = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        table = part.read(use_threads=False)
        table.validate(full=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        if isinstance(error, MemoryError):
            raise
        raise Damaged(str(error)) from None
    if (part.metadata.metadata or {}).get(_STAMP_KEY) != stamp:
        raise Foreign
    return table
