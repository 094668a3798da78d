"""Drives the shared library named on the command line through ctypes, from several threads."""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

OK, NOT_LIVE = 0, 4
CAP = 1000


class Config(Structure):
    _fields_ = [
        ("name", c_char_p),
        *((name, c_size_t) for name in "object_size alignment initial_objects max_objects".split()),
        *((name, c_void_p) for name in "prototype construct activate reset destruct".split()),
        ("on_misuse", c_void_p),
        ("context", c_void_p),
        ("lifetime", c_uint64),
        ("memory", c_void_p),
        ("memory_size", c_size_t),
        ("entities", ctypes.c_bool),
        ("expire", c_void_p),
        ("packed", ctypes.c_bool),
        ("columns", c_void_p),
        ("column_count", c_size_t),
        ("keep_newest", c_size_t),
        ("seed", c_uint64),
        ("version", ctypes.c_uint32),
        ("migrate", c_void_p),
        ("parallel_for", c_void_p),
    ]


class Stats(Structure):
    _fields_ = [
        (name, c_uint64)
        for name in """in_use available total cached retired peak_in_use acquires releases
                       failed_acquires refused_releases growths bytes""".split()
    ]


library = ctypes.CDLL(sys.argv[1])


def bind(name, result, *arguments):
    return ctypes.CFUNCTYPE(result, *arguments)(("lfpool_" + name, library))


create = bind("create", c_int, POINTER(Config), POINTER(c_void_p))
destroy = bind("destroy", c_size_t, c_void_p)
acquire = bind("acquire", c_void_p, c_void_p)
release = bind("release", c_int, c_void_p, c_void_p)
get_stats = bind("get_stats", Stats, c_void_p)

pool = c_void_p()
config = Config(name=b"notes", object_size=6, max_objects=CAP)
prototype = ctypes.create_string_buffer(b"fresh")
config.prototype = ctypes.addressof(prototype)
assert create(byref(config), byref(pool)) == OK

with ThreadPoolExecutor(4) as workers:
    objects = list(workers.map(acquire, [pool] * CAP))
assert len(set(objects)) == CAP and all(ctypes.string_at(each) == b"fresh" for each in objects)
assert acquire(pool) is None
assert all(release(pool, each) == OK for each in objects)
assert release(pool, objects[0]) == NOT_LIVE

stats = get_stats(pool)
assert (stats.acquires, stats.releases, stats.refused_releases) == (CAP, CAP, 1)
assert destroy(pool) == 0
