from pathlib import Path

from bas_core.faults import Cause
from bas_go1_bridge.remote import CHORDS
from bas_sim.faults import FAULTS

DOCS = Path(__file__).parents[2] / "docs"


def rows(page):
    return [line for line in (DOCS / page).read_text(encoding="utf-8").splitlines() if line.startswith("|")]


def test_every_fault_is_in_the_manual_with_its_response():
    for cause in Cause:
        assert any(f"`{cause.label}`" in row and f"| {cause.response.value} |" in row for row in rows("faults.md")), (
            cause
        )
    assert not [name for name in FAULTS if not any(f"`{name}`" in row for row in rows("faults.md"))]


def test_the_manual_gives_the_chords_that_the_bridge_takes():
    for keys, name in CHORDS.items():
        (arrow,) = (key.name.lower() for key in type(keys) if key & keys and key.name != "L1")
        assert any(row.startswith(f"| L1 + {arrow}") and f"`bas {name}`" in row for row in rows("first-run.md")), name
