"""From the samples in results.json to figures. A figure that lacks samples is None."""
import json
import math
import statistics

NEAR, FAR, ANY = "near", "far", "mixed"
ENOUGH_COMPARISONS = 6  # for a suite's own control to show its noise


class Row:
    """A list of peers is a string with commas, of their names or their families'."""

    def __init__(self, run, fields):
        self.run = run
        self.suite, self.label, self.workload = fields["suite"], fields["label"], fields["workload"]
        self.has_distance = fields["threads"] > 1 and run.cores > 1
        self.samples = fields["samples"]
        timed_on_malloc = [sample | {"ns": sample["malloc_ns"]}
                           for sample in self.samples.get("lfpool", []) if "malloc_ns" in sample]
        if timed_on_malloc:
            self.samples["glibc"] = timed_on_malloc

    def peers(self, wanted):
        names = wanted.split(",")
        return [peer for peer in self.samples if peer in names or self.run.families[peer] in names]

    def median(self, peer, metric, distance):
        measured = [sample for sample in self.samples[peer] if metric in sample]
        values = sorted(sample[metric] for sample in measured if distance == ANY
                        or not self.has_distance or sample.get("cores") == distance)
        if not values or len(values) < min(self.run.enough_samples, len(measured)):
            return None
        place = self.run.percentile / 100 * (len(values) - 1)
        return (values[math.floor(place)] + values[math.ceil(place)]) / 2

    def figure(self, peers, metric="ns", distance=ANY):
        """The least of the peers' medians, provided that none of them missed this distance."""
        medians = [self.median(peer, metric, distance) for peer in self.peers(peers)
                   if self.median(peer, metric, ANY) is not None]
        return min(medians) if medians and None not in medians else None

    def ratio(self, top, bottom, metric="ns", distance=ANY):
        above, below = (self.figure(peers, metric, distance) for peers in (top, bottom))
        return above / below if above and below else None

    def distances(self, metric):
        """Those at which every peer was seen. If there is none, all samples go together."""
        if not self.has_distance or metric == "bytes":
            return [ANY]
        everyone = ",".join(self.samples)
        return [each for each in (NEAR, FAR) if self.figure(everyone, metric, each)] or [ANY]

    def leads(self, metric, distance):
        """Each rival's figure over lfpool's, on an explicit cache if the rival has one."""
        leads = {rival: self.ratio(rival, "lfpool-cache" if rival in ("dpdk", "other-cache")
                                   else "lfpool", metric, distance)
                 for rival in self.peers(self.run.suites[self.suite].get("rivals", ""))}
        return {rival: lead for rival, lead in leads.items() if lead}


class Run:
    def __init__(self, path):
        fields = json.loads(path.read_text())
        self.cores, self.compiler = fields["cores"], fields["compiler"]
        self.percentile, self.enough_samples = fields["percentile"], fields["enough_samples"]
        self.is_whole, self.families = fields["is_whole"], fields["families"]
        self.suites = fields["suites"]
        self.all_rows = [Row(self, row) for row in fields["rows"]]

    def rows(self, suite):
        return [row for row in self.all_rows if row.suite == suite]

    def views(self):
        """Each suite that ran, with each of its views."""
        return [(name, view) for name, suite in self.suites.items() if self.rows(name)
                for view in suite["views"]]

    def ratios(self, suite, top, bottom, distance):
        """One for each row that has both peers; None where they missed this distance."""
        return [row.ratio(top, bottom, "ns", distance) for row in self.rows(suite)
                if row.ratio(top, bottom)]

    def noise(self, suite, metric="ns"):
        """How far lfpool and the control differ in a row: the root mean square, as a fraction.
        A few rows may agree by luck, so a short suite is taken to be as noisy as the whole run."""
        def differences(rows, metric):
            return seen(row.ratio("control", "lfpool", metric, distance)
                        for row in rows for distance in row.distances(metric))

        def spread(ratios):
            squares = [math.log(ratio) ** 2 for ratio in ratios] or [0]
            return math.expm1(math.sqrt(statistics.fmean(squares)))

        own = differences(self.rows(suite), metric)
        if not own or len(own) >= ENOUGH_COMPARISONS or metric == "bytes":
            return spread(own)
        return max(spread(own), spread(differences(self.all_rows, "ns")))


def seen(figures):
    return [figure for figure in figures if figure is not None]


def mean(ratios):
    """The geometric mean. Half of the rows, or fewer, would say little about a suite."""
    return statistics.geometric_mean(seen(ratios)) if 2 * len(seen(ratios)) > len(ratios) else None
