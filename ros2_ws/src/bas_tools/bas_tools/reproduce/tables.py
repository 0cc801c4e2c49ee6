"""The results as Markdown, in a page of their own or between the marks of another."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path

from bas_core.errors import BadInputError
from bas_tools.reproduce import claims
from bas_tools.reproduce.probes import PARAMETERS
from bas_tools.reproduce.results import Results
from bas_tools.reproduce.rows import KEYS, OURS, PAPER, SECOND_SEED, TABLE_1, TABLE_2, THEORY

_TITLES = dict(zip(KEYS, ("Collision %", "Reach %", "Timeout %", "Peak m/s", "Estimation loss"), strict=True))
_MARK = re.compile(r"<!--\s*bas reproduce", re.IGNORECASE)
_BLOCK = re.compile(rf"({_MARK.pattern}:([\w ]+)-->[ \t]*\n).*?(<!--\s*end\s*-->)", re.DOTALL | re.IGNORECASE)


def blocks(results: Results) -> dict[str, str]:
    return {
        "Table 1": _beside_the_paper(results, TABLE_1, KEYS[:4]) + _order(results, TABLE_1),
        "Table 2": _beside_the_paper(results, TABLE_2, (KEYS[4], *KEYS[:2])) + _order(results, TABLE_2),
        "Seed and memory": _table(
            ["Row", *_TITLES.values()],
            ([f"`{it}`", *(_ours(results, it, key) for key in KEYS)] for it in ("bas", *(row.name for row in OURS))),
        ),
        "Claims": _table(["Claim", "Figure", "Should be lower", "Than", "Paper", "Verdict"], _claims(results)),
        "Sensitivity": _table(["Row", *PARAMETERS], _slopes(results)),
    }


def own_page(results: Results) -> str:
    return "\n".join(f"## {title}\n\n{text}" for title, text in blocks(results).items())


def filled(page: Path, results: Results) -> str:
    """The page's text, with what stands between each pair of marks made anew."""
    try:
        text, made = page.read_text("utf-8-sig"), blocks(results)
    except (OSError, ValueError) as error:
        raise BadInputError(f"--page {page}: cannot be read ({error})") from error
    named = {name.lower(): block for name, block in made.items()}
    marks = [match[2].strip().lower() for match in _BLOCK.finditer(text)]
    if not marks or set(marks) - set(named) or len(marks) != len(_MARK.findall(text)):
        form = "a line `<!-- bas reproduce: NAME -->` and then one with `<!-- end -->`"
        raise BadInputError(f"--page {page}: each table needs {form}; the names are {', '.join(made)}")
    return _BLOCK.sub(lambda match: match[1] + named[match[2].strip().lower()] + match[3], text)


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (titles, ["---"] * len(titles), *rows))


def _number(value: float | None, key: str) -> str:
    return "-" if value is None else f"{value:.{3 if key.startswith(('estimation', 'slope')) else 2}f}"


def _ours(results: Results, name: str, key: str) -> str:
    if name not in results:
        return claims.NOT_RUN
    interval = results[name].figures.get(f"{key}_interval")
    return _number(results[name].figures[key], key) + (
        " ({} to {})".format(*(_number(it, key) for it in interval)) if interval else ""
    )


def _papers(name: str, key: str) -> float | None:
    return PAPER[name][KEYS.index(key)]


def _beside_the_paper(results: Results, names: Sequence[str], keys: Sequence[str]) -> str:
    def cells(name: str) -> list[str]:
        return [cell for key in keys for cell in (_ours(results, name, key), _number(_papers(name, key), key))]

    titles = [title for key in keys for title in (_TITLES[key], "Paper")]
    return _table(["Method", *titles], ([f"`{name}`", *cells(name)] for name in names))


def _order(results: Results, names: Sequence[str]) -> str:
    """Which methods rank otherwise than in the paper, by more than noise."""
    lines = []
    for key, verb in (("collision_pct", "collides less"), ("reach_pct", "reaches fewer goals")):
        rising = sorted(names, key=lambda name: _papers(name, key) or 0.0)
        swapped: dict[str, list[str]] = {}
        for lower, higher in combinations(rising, 2):
            if claims.verdict(results, (lower, key), (higher, key)) == claims.CONTRADICTED:
                swapped.setdefault(higher, []).append(f"`{lower}`")
        lines += [f"- `{name}` {verb} than {', '.join(others)}.\n" for name, others in swapped.items()]
    if lines:
        return "\nOur order differs from the paper's by more than noise. Here:\n\n" + "".join(lines)
    complete = all(name in results for name in (*names, SECOND_SEED))
    return "\nOur order differs from the paper's by no more than noise.\n" * complete


def _claims(results: Results) -> Iterable[list[str]]:
    for claim in claims.CLAIMS:
        pair, key = (claim.smaller, claim.larger), claim.smaller[1]
        title = _TITLES.get(key, "Mean slope" if key == "slope_mean" else "% of the map above 0, at 0 and 12 kg")
        cells = (f"`{it[0]}` {_number(claims.measured(results, it), key)}" for it in pair)
        papers = " and ".join(_number(_papers(*it), key) for it in pair) if key in KEYS else "-"
        yield [claim.text, title, *cells, papers, claims.verdict(results, *pair)]


def _slopes(results: Results) -> Iterable[list[str]]:
    for name in THEORY:
        cells = ([_ours(results, name, f"slope_{it}{end}") for end in ("", "_p999")] for it in PARAMETERS)
        yield [f"`{name}`", *("{} ({})".format(*it) if name in results else claims.NOT_RUN for it in cells)]
