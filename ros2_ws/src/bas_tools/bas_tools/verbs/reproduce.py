"""Train and score every method of the paper, and write its tables and figures."""

import argparse
from itertools import chain
from pathlib import Path

from bas_core.errors import BadInputError, unknown
from bas_core.files import write_whole
from bas_tools.options import add_settings_option, number

EXTRA = "train"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="what is already in it is not redone")
    parser.add_argument("--only", type=str.lower, nargs="*", metavar="ROW", help="such as abs or bas+memory; or none")
    parser.add_argument("--episodes", type=number(int, 1, 1_000_000), default=3000, metavar="N", help="default: 3000")
    parser.add_argument("--page", type=Path, metavar="FILE", help="renew this page's tables, not DIR/tables.md")
    add_settings_option(parser, "change the settings of every run, as in agile.ppo.steps=40e6")


def run(args: argparse.Namespace) -> int:
    from bas_tools.reproduce import figures, tables
    from bas_tools.reproduce.rows import ROWS
    from bas_tools.reproduce.study import Study

    names = list(ROWS if args.only is None else dict.fromkeys(args.only))
    if strange := [name for name in names if name not in ROWS]:
        raise BadInputError(f"--only: {unknown('row', strange[0], ROWS)}")
    study = Study(args.out, names, args.set, args.episodes)
    if not names and not study.results:
        raise BadInputError(f"--out {args.out}: holds no results, and --only names no row to make one")
    page = args.page or args.out / "tables.md"
    for _ in chain([None], study.go_on()):
        try:
            text = tables.filled(page, study.results) if args.page else tables.own_page(study.results)
            args.out.mkdir(parents=True, exist_ok=True)
            if study.results:  # never blank it
                write_whole(page.resolve(), text.encode())
            figures.draw({name: study.results[name] for name in ROWS if name in study.results}, args.out)
        except OSError as error:
            raise BadInputError(f"{error.filename}: {error.strerror}") from error
    print(f"{len(study.results)} of {len(ROWS)} rows have results. The tables are in {page}, the figures in {args.out}")
    return 0
