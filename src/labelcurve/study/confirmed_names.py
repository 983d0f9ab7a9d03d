"""The label names that a study has committed already, which need no confirming."""

from contextlib import suppress
from pathlib import Path

from labelcurve import layout
from labelcurve.errors import UserError
from labelcurve.readers.tables.table import read_table
from labelcurve.settings import read_params

STARTER = "rules/starter.yaml"
# Not audit.json, which DVC deletes before `prepare`. These two are of different stages.
TABLES = ("scores.csv", "final.csv")


def committed_names(root: Path) -> set[str]:
    names: set[str] = set()
    with suppress(UserError, TypeError):
        names.update(map(str, read_params(root / STARTER).get("labels", ())))
    for name in TABLES:
        with suppress(UserError):
            table = read_table(root / layout.METRICS / name, ["label"])
            column = table.column("label")
            names.update(row.cells[column] for row in table.rows())
    return names
