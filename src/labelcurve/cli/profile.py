from typing import Annotated

import typer


def profile(name: Annotated[str, typer.Argument(help="The profile, such as `paper`.")]) -> None:
    """Merge a built-in profile into params.yaml."""
    from labelcurve.study.profiles import apply_profile
    from labelcurve.study.study import Study

    changes = apply_profile(Study.open(), name)
    typer.echo("\n".join(changes) or "params.yaml has this profile already.")
    if changes:
        typer.echo("Next: `labelcurve run`. To go back: `git restore params.yaml`.")
