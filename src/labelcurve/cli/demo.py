from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer


def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where the study is made, or was made before.")
    ] = Path("labelcurve-demo"),
    archive: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your copy of NLMCXR_reports.tgz, when offline."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="Whether to open the page.")] = True,
) -> None:
    """Try labelcurve in the browser, on public chest X-ray reports."""
    from labelcurve.pipeline.demo import demo_study
    from labelcurve.server.address import Address
    from labelcurve.server.serving import serve_study

    study = demo_study(folder.resolve(), archive)
    with chdir(study.root):
        serve_study(study, Address(port=port), owner=None, readers=[], open_browser=browser)
