"""Outlook messages, written to the MS-OXMSG and MS-CFB specifications."""

import struct
from datetime import datetime

_END, _NONE, _SECTOR, _SMALL_SECTOR, _LARGE_STREAM = 0xFFFFFFFE, 0xFFFFFFFF, 512, 64, 4096


def storage(properties, header_bytes, parts=()):
    """A property's type follows its value's. A dict is a message within this one."""
    entries, table = dict(parts), bytes(header_bytes)
    for tag, value in properties.items():
        if isinstance(value, datetime):
            table += struct.pack("<HHIQ", 0x40, tag, 6, int((value - datetime(1601, 1, 1)).total_seconds()) * 10**7)
        elif isinstance(value, int):
            table += struct.pack("<HHIQ", 0x03, tag, 6, value)
        else:
            kind = {str: 0x1F, bytes: 0x102, dict: 0x0D}[type(value)]
            table += struct.pack("<HHIQ", kind, tag, 6, len(value))
            entries[f"__substg1.0_{tag:04X}{kind:04X}"] = value.encode("utf-16-le") if kind == 0x1F else value
    return {**entries, "__properties_version1.0": table}


def message(properties, recipients=(), attachments=(), header_bytes=32):
    parts = {f"__recip_version1.0_#{n:08X}": storage(one, 8) for n, one in enumerate(recipients)}
    parts |= {f"__attach_version1.0_#{n:08X}": storage(one, 8) for n, one in enumerate(attachments)}
    return storage(properties, header_bytes, parts)


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.next = size, b"", []

    def add(self, data):
        first, count = len(self.next), -(-len(data) // self.size)
        self.data += data.ljust(count * self.size, b"\0")
        self.next += [*range(first + 1, first + count), _END][:count]
        return first if count else _END

    def table(self):
        return struct.pack(f"<{len(self.next)}I", *self.next) + b"\xff" * (-4 * len(self.next) % _SECTOR)


def compound_file(root):
    """Up to about 60 KB, which one sector can index."""
    large, small, entries = _Sectors(_SECTOR), _Sectors(_SMALL_SECTOR), []

    def enter(name, content):
        index, entry = len(entries), {"name": name, "kind": 1, "next": _NONE, "child": _NONE, "start": 0, "size": 0}
        entries.append(entry)
        if isinstance(content, bytes):
            entry.update(
                kind=2, size=len(content), start=(small if len(content) < _LARGE_STREAM else large).add(content)
            )
        for inner in sorted(content if isinstance(content, dict) else (), key=lambda n: (len(n), n), reverse=True):
            child = enter(inner, content[inner])
            entries[child]["next"], entry["child"] = entry["child"], child
        return index

    enter("Root Entry", root)
    entries[0].update(kind=5, start=large.add(small.data), size=len(small.data))
    small_table = large.add(small.table())
    directory = large.add(b"".join(_entry(**entry) for entry in entries))
    large.next.append(0xFFFFFFFD)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, 1, directory, 0, _LARGE_STREAM, small_table,
        len(small.table()) // _SECTOR, _END, 0, len(large.next) - 1,
    )  # fmt: skip
    return header.ljust(_SECTOR, b"\xff") + large.data + large.table()


def _entry(name, kind, next, child, start, size):
    written = name.encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", written, len(written) + 2, kind, 1, _NONE, next, child, start, size)
