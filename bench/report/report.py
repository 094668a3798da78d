#!/usr/bin/python3 -B
"""Prints the results of a run of the benchmark, or publishes them."""
import argparse
import re
import sys
from pathlib import Path

import text
from results import Run

BLOCKS = {block.__name__: block for block in
          (text.headline, text.summary, text.goals, text.losses, text.demo, text.tables)}
MARKED = re.compile(r"^(<!-- bench: (\w+) -->\n)(?:(?:(?!<!-- bench: ).)*?^(<!-- end -->)$)?",
                    re.MULTILINE | re.DOTALL)


def publish(run, project):
    """Each block replaces whatever lies between <!-- bench: NAME --> and <!-- end --> in a page."""
    import charts  # matplotlib is slow to load

    def fill(match):
        opening, name, closing = match.groups()
        if name not in BLOCKS or not closing:
            sys.exit(f"{opening.strip()} names no block, or has no end")
        return opening + BLOCKS[name](run) + closing

    pages = {page: MARKED.sub(fill, page.read_text())
             for page in [project / "README.md", *project.glob("docs/*.md")]}
    charts.draw(run, project / "docs")
    for page, filled in pages.items():
        if filled != page.read_text():
            page.write_text(filled)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a run's results.json")
    parser.add_argument("--publish", type=Path, metavar="PROJECT",
                        help="write the figures and charts into this project's README and docs/")
    options = parser.parse_args()
    run = Run(options.results) if options.results.exists() else None
    if not run or (options.publish and not run.is_whole):
        sys.exit(f"{options.results} has no whole run: make bench first, with no filter")
    if options.publish:
        publish(run, options.publish)
    else:
        print(text.tables(run, lists_losses=False))
    if run.is_whole:
        print(text.summary(run), text.goals(run), sep="\n")


main()
