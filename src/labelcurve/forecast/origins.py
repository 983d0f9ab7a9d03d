"""Which of a study's labels are a machine's, from metrics/audit.json."""

from collections.abc import Mapping
from typing import Any


def machine_sources(audit: Mapping[str, Any]) -> list[str]:
    sources = audit.get("sources", {})
    return [name for name, source in sources.items() if source.get("label_origin") == "rules"]


def counts_machine_labels(audit: Mapping[str, Any]) -> bool:
    """Whether the curve's sizes do, for lack of people's. An older audit does not record it."""
    only_machines = 0 < len(machine_sources(audit)) == len(audit.get("sources", {}))
    return audit.get("machine_curve", only_machines)
