"""The charts of the frame and of the pair."""
from matplotlib.figure import Figure

from results import ANY, FAR, NEAR, mean

BLUES = ["#0b4f9e", "#4a9be8"]
OTHER_COLOURS = ["#8c6d4f", "#e8a33d", "#b565a7", "#d1603d", "#4f9d69", "#4d4d4d", "#9a9a9a"]


def _draw(run, path, title, suite, ours, theirs, speed):
    rows = run.rows(suite)
    peers = ours + rows[0].peers(theirs)
    colours, width = BLUES + OTHER_COLOURS * len(peers), 0.8 / len(peers)
    distances = [each for each in (NEAR, FAR) if mean(run.ratios(suite, "lfpool", "lfpool", each))]
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    panels = figure.subplots(1, len(distances) or 1, sharey=True, squeeze=False)[0]
    for panel, distance in zip(panels, distances or [ANY]):
        for i, peer in enumerate(peers):
            panel.bar([place + (i + 0.5) * width - 0.4 for place in range(len(rows))],
                      [speed(row, peer, distance) or 0 for row in rows], width,
                      label=peer, color=colours[i])
        panel.set_xticks(range(len(rows)), [row.label for row in rows], fontsize=9)
        panel.set(title=f"{distance} cores", axisbelow=True)
        panel.grid(axis="y", color="#e4e4e4")
        panel.spines[["top", "right", "left"]].set_visible(False)
    panels[-1].legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.suptitle(f"{title} (higher is better; an empty place was not seen)")
    figure.savefig(path)


def _pairs_a_microsecond(row, peer, distance):
    ns = row.figure(peer, "ns", distance)
    return ns and 1000 / ns


def draw(run, directory):
    _draw(run, directory / "bench-frame.png", "A whole frame: speed, where hand-written columns have 1",
          "frames", ["lfpool", "timers"], "array,stores,mallocs",
          lambda row, peer, distance: row.ratio("columns", peer, "ns", distance))
    _draw(run, directory / "bench-pair.png", "Acquire and release: million pairs a second on each core",
          "core", ["lfpool", "lfpool-cache"], "mallocs,dpdk", _pairs_a_microsecond)
