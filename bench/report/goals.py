"""The project's goals, and how a run measures each."""
from dataclasses import dataclass
from fnmatch import fnmatch

from results import ANY, mean, seen

LIBRARIES = "stores,mallocs"


@dataclass
class Goal:
    """The figure is `top`, or `top` over `bottom`: by mean, or in the row that is worst for it."""

    words: str
    suite: str
    top: str
    bottom: str = None
    least: float = None
    most: float = None
    is_mean: bool = False
    labels: str = "*"
    metric: str = "ns"
    unit: str = "x"

    def figures(self, run, distance):
        rows = [row for row in run.rows(self.suite) if fnmatch(row.label, self.labels)]
        if distance != ANY and not any(row.has_distance for row in rows):
            return []
        if self.bottom:
            return [row.ratio(self.top, self.bottom, self.metric, distance) for row in rows]
        scale = 1e6 if self.unit == " ms" else 1
        return [figure / scale for figure in seen(row.figure(self.top, self.metric) for row in rows)]

    def sum_up(self, figures):
        if self.is_mean:
            return mean(figures)
        return (min if self.least else max)(seen(figures), default=None)

    def target(self):
        return f"≥ {self.least}{self.unit}" if self.least else f"≤ {self.most}{self.unit}"

    def is_met(self, figure):
        return round(figure, 2) >= self.least if self.least else round(figure, 2) <= self.most


def speed(words, suite, ours, theirs, least, **more):
    return Goal(words, suite, theirs, ours, least=least, **more)


def time(words, suite, ours, theirs, most, **more):
    return Goal(words, suite, ours, theirs, most=most, **more)


def size(words, suite, ours, most, **more):
    return Goal(words, suite, ours, most=most, metric="bytes", unit=" B", **more)


MEAN = {"is_mean": True}

GOALS = [
    speed("frame: speed over the fastest library", "frames", "lfpool", LIBRARIES, 2, **MEAN),
    speed("the same, in the worst row", "frames", "lfpool", LIBRARIES, 1),
    time("frame: time over hand-written columns", "frames", "lfpool", "columns", 1.3, **MEAN),
    time("the same, with timers", "frames", "timers", "columns", 1.3, **MEAN),
    time("the same, at 88 B", "frames-88", "lfpool", "columns", 1.3, **MEAN),
    time("the same, at 88 B with timers", "frames-88", "timers", "columns", 1.3, **MEAN),
    time("whole structs by runs: time over an array", "frames", "runs", "array", 1.3, **MEAN),
    time("the same, by `lfpool_next`", "frames", "next", "array", 1.5, **MEAN),
    time("time without `parallel_for`, over with it", "frames", "serial", "lfpool", 1.25, **MEAN),
    time("time by `lfpool_acquire`, over `lfpool_acquire_in`", "frames", "acquire", "lfpool", 1.25,
         **MEAN),
    *(speed(f"`{suite}`: speed over the fastest library, worst row", suite, "lfpool", LIBRARIES, 1)
      for suite in ("homing", "occupancy", "frame-traces")),
    time("not packed: time over the last release", "frames", "unpacked", "other", 1, **MEAN),
    speed("the demo: speed over malloc, worst row", "demo", "lfpool", "glibc", 2),
    size("bookkeeping for a packed object", "bookkeeping", "packed", 16, labels="a live*"),
    size("the same, with timers", "bookkeeping", "packed+timers", 28, labels="a live*"),
    Goal("the worst call in a large packed pool", "spikes", "packed", most=2, metric="worst_ns",
         unit=" ms"),

    time("snapshot: time over `memcpy`, worst row", "snapshots", "lfpool", "memcpy", 2,
         labels="snapshot*"),
    time("the same, to restore in a rollback", "snapshots", "lfpool", "memcpy", 2.5, labels="rewind*"),
    time("the same, to restore into an empty pool", "snapshots", "lfpool", "memcpy", 2.5,
         labels="load*"),
    time("`rollback`: time over an array", "rollback", "lfpool", "array", 2),
    size("a snapshot's bytes beyond each object's own", "snapshot-size", "lfpool", 18),

    speed("`reuse`: speed over the best malloc, worst row", "reuse", "lfpool", "mallocs", 1),
    speed("`reuse`: speed over mimalloc", "reuse", "lfpool", "mimalloc,mimalloc3", 2, **MEAN),
    speed("Lua: speed over glibc", "lua", "lfpool", "glibc", 1, **MEAN),
    time("Lua: time over the best malloc", "lua", "lfpool", "mallocs", 1.15, **MEAN),
    speed("pair on an explicit cache: speed over the best peer", "core", "lfpool-cache",
          "mallocs,pools", 1.6, **MEAN),
    speed("the same over the last release, worst row", "last-release", "lfpool-cache", "other-cache", 1),
    speed("`aged`: speed over the best malloc", "core", "lfpool", "mallocs", 1, labels="aged"),
    speed("the same in `containers`, worst row", "containers", "lfpool", "mallocs", 1),
    speed("the same with 3 prefabs", "prefabs", "lfpool", "mallocs", 1, labels="3 prefabs"),
    speed("the same for the first 1,000 objects", "growth", "lfpool", "mallocs", 1, labels="first 1k"),
]
