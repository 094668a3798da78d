"""The report's Markdown. Each public function gives the block of its name."""
import math
import platform
import re
from pathlib import Path

from tabulate import tabulate

from goals import GOALS
from results import ANY, FAR, NEAR, mean, seen

TABLES_PAGE = "benchmark-tables.md"

# What lfpool does, its suite and its peer; then each rival, and whether the headline has it.
COMPARISONS = [
    ("a whole frame, on a packed pool", "frames", "lfpool", [
        ("hand-written columns, with no handles", "columns", True),
        ("a packed array of structs", "array", False),
        ("EnTT, at the faster of columns and structs", "entt,entt-columns", True),
        ("mimalloc and a vector of pointers", "mimalloc,mimalloc3", True),
        ("plf::colony", "colony", False)]),
    ("a pair, on a plain pool", "core", "lfpool", [
        ("glibc's malloc", "glibc", True),
        ("jemalloc", "jemalloc", False),
        ("tcmalloc", "tcmalloc", False),
        ("mimalloc", "mimalloc,mimalloc3", False),
        ("the fastest malloc in each workload", "mallocs", True)]),
    ("a pair, on an explicit cache", "core", "lfpool-cache", [
        ("DPDK's pool, which checks nothing", "dpdk", False)]),
    ("Lua, as a whole process", "lua", "lfpool", [
        ("glibc's malloc", "glibc", True),
        ("the fastest malloc on each script", "mallocs", True)]),
    ("lists, trees and vectors on an aged pool", "reuse", "lfpool", [
        ("the fastest malloc in each row", "mallocs", False)]),
    ("C++ nodes, on lfp::allocator", "containers", "lfpool", [
        ("the faster of std::pmr's pool and Boost.Pool", "c++-pools", False),
        ("the fastest malloc in each row", "mallocs", False)]),
]


def _table(lines, text_columns):
    """Each line is a dict. A column that is empty throughout is left out."""
    headings = list(dict.fromkeys(key for line in lines for key in line))
    sides = {key: "left" if i < text_columns else "right" for i, key in enumerate(headings)
             if any(line.get(key) for line in lines)}
    cells = [[line.get(key, "") for key in sides] for line in lines]
    return tabulate(cells, list(sides), "pipe", disable_numparse=True,
                    colalign=list(sides.values())) + "\n"


def _number(value):
    if value is None:
        return ""
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def _times(ratio):
    return _number(ratio) + "x" if ratio else ""


def _cores(row, metric, distance):
    return distance if row.has_distance and metric != "bytes" else ""


def _share(figures):
    count = len(seen(figures))
    return f" ({count} of {len(figures)} rows)" if count < len(figures) else ""


def _verdict(ratios, noise):
    lead = mean(ratios)
    if lead is None:
        return "not seen"
    factor = max(lead, 1 / lead)
    # Each row has processes of its own, so the rows' errors are independent, and partly cancel.
    if factor < 1 + 2 * noise / math.sqrt(len(seen(ratios))):
        return "within noise" + _share(ratios)
    return f"{'wins' if lead > 1 else 'loses'} {_times(factor)}{_share(ratios)}"


def _comparisons(run, is_headline):
    lines = []
    for subject, suite, ours, rivals in COMPARISONS:
        for name, theirs, is_in_headline in rivals:
            if (is_in_headline or not is_headline) and run.ratios(suite, theirs, ours, ANY):
                lines.append({"lfpool": subject, "against": name} | {
                    f"{each} cores": _verdict(run.ratios(suite, theirs, ours, each), run.noise(suite))
                    for each in (NEAR, FAR)})
                subject = ""
    return (f"{_table(lines, 4)}\nThese are geometric means of time ratios. Timed twice in the same "
            f"run, lfpool differed from itself by\nabout {run.noise('frames'):.0%} in a row of the "
            f"frame, {run.noise('core'):.0%} in a row of the pair, and {run.noise('lua'):.0%} on a "
            "Lua script.\n")


def headline(run):
    return _comparisons(run, True)


def summary(run):
    cpu = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    return (f"{_comparisons(run, False)}Machine: {run.cores}-core {cpu.get('model name')} "
            f"(family {cpu.get('cpu family')}, model {cpu.get('model')}), "
            f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {run.compiler}.\n")


def goals(run):
    lines = []
    for goal in GOALS:
        line = {"goal": goal.words, "target": goal.target(), "met": "not run",
                "all samples": "", "near": "", "far": ""}
        verdicts = []
        for distance, heading in ((ANY, "all samples"), (NEAR, "near"), (FAR, "far")):
            figures = goal.figures(run, distance)
            figure = goal.sum_up(figures)
            if figure is not None:
                line[heading] = _number(figure) + goal.unit + _share(figures)
                verdicts.append(goal.is_met(figure))
                line["met"] = "yes" if all(verdicts) else "partly" if any(verdicts) else "no"
        lines.append(line)
    return _table(lines, 3)


def _losses(run, suite, metric):
    """Of the mallocs, only the best in each row counts."""
    for row in run.rows(suite):
        for distance in row.distances(metric):
            leads = row.leads(metric, distance)
            mallocs = sorted(set(leads) & set(row.peers("mallocs")), key=leads.get)
            for rival, lead in leads.items():
                if round(1 / lead, 2) > 1 and rival not in mallocs[1:]:
                    yield row.label, rival, _cores(row, metric, distance), 1 / lead


def losses(run):
    lines = []
    for suite, view in run.views():
        if lost := list(_losses(run, suite, view["metric"])):
            label, rival, cores, ratio = max(lost, key=lambda loss: loss[-1])
            anchor = re.sub(r"[^\w -]", "", view["title"].lower()).replace(" ", "-")
            name = suite if view["metric"] == "ns" else f"{suite}, {view['metric']}"
            lines.append({"suite": f"[{name}]({TABLES_PAGE}#{anchor})",
                          "rows lost": f"{len({loss[0] for loss in lost})} of {len(run.rows(suite))}",
                          "the worst": f"{label}, {cores}" if cores else label,
                          "lost to": rival, "by": _times(ratio)})
    return _table(lines, 4)


def _figures(run, suite, view):
    metric, rows, lines = view["metric"], run.rows(suite), []
    peers = [peer for peer in run.families if any(peer in row.samples for row in rows)]
    for row in rows:
        for distance in row.distances(metric):
            figures = {peer: row.figure(peer, metric, distance) for peer in peers}
            lines.append({suite: row.label, "cores": _cores(row, metric, distance)}
                         | {peer: _number(each and each / view["unit"])
                            for peer, each in figures.items()}
                         | {"lead": _times(min(row.leads(metric, distance).values(), default=None))})
    for distance in (NEAR, FAR) if any(row.has_distance for row in rows) else (ANY,):
        own = run.ratios(suite, "lfpool", "lfpool", distance)
        if metric == "ns" and len(own) > 1 and mean(own):
            lines.append({suite: "mean, over lfpool" + _share(own),
                          "cores": "" if distance == ANY else distance}
                         | {peer: _times(mean(run.ratios(suite, peer, "lfpool", distance)))
                            for peer in peers})
    return _table(lines, 2)


def demo(run):
    return _figures(run, "demo", run.suites["demo"]["views"][0])


def tables(run, lists_losses=True):
    parts = []
    for suite, view in run.views():
        parts.append(f"## {view['title']}\n")
        if noise := run.noise(suite, view["metric"]):
            parts.append(f"Noise: {noise:.0%}.\n")
        parts.append(_figures(run, suite, view))
        lost = {}
        for label, rival, cores, ratio in _losses(run, suite, view["metric"]):
            line = lost.setdefault((label, rival), {"row lost": label, "to": rival})
            line[f"by, {cores}" if cores else "by"] = _times(ratio)
        if lost and lists_losses:
            parts.append(_table(list(lost.values()), 2))
    return "\n".join(parts)
