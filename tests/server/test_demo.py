import hashlib
import io
import os
import subprocess
import sys
import tarfile

import pytest
from served import Reader, until

from labelcurve.core.errors import UserError
from labelcurve.core.findings import Findings
from labelcurve.ingest import openi_archive
from labelcurve.pipeline.demo import demo_study


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Invented reports, packed as OpenI is."""
    path = tmp_path / "copy.tgz"
    with tarfile.open(path, "w:gz") as tar:
        for size in range(3, 30):
            text = f'<AbstractText Label="FINDINGS">A {size} mm left nodule.</AbstractText>'
            xml = f"<eCitation>{text}</eCitation>".encode()
            member = tarfile.TarInfo(f"ecgen-radiology/{size}.xml")
            member.size = len(xml)
            tar.addfile(member, io.BytesIO(xml))
    monkeypatch.setattr(openi_archive, "SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    return path


def test_the_demo_asks_each_kind_of_question_and_opens_the_owners_page(archive, tmp_path):
    study = demo_study(tmp_path / "demo", archive)
    kinds = {finding.kind for finding in Findings.read(study / "findings.yaml").values()}
    assert kinds == {"yes/no", "choice", "number"}

    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.new" && mv "{opened}.new" "{opened}"\n')
    browser.chmod(0o755)
    command = [sys.executable, "-m", "labelcurve", "demo", "demo"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"BROWSER": str(browser)}) as run:
        try:
            until(opened.exists, bool, seconds=60)
            assert Reader(opened.read_text().strip()).call("overview")
        finally:
            run.terminate()


def test_a_second_demo_keeps_the_first_ones_work(archive, tmp_path):
    findings = demo_study(tmp_path / "demo", archive) / "findings.yaml"
    findings.write_text(edited := findings.read_text() + "  effusion: pleural fluid\n")
    archive.unlink()
    demo_study(tmp_path / "demo")
    assert findings.read_text() == edited


def test_another_folder_or_a_wrong_copy_is_refused(archive, tmp_path):
    with pytest.raises(UserError, match="exists already"):
        demo_study(tmp_path, archive)
    archive.write_bytes(b"something else")
    with pytest.raises(UserError, match="--archive"):
        demo_study(tmp_path / "demo", archive)
    assert not (tmp_path / "demo").exists()
