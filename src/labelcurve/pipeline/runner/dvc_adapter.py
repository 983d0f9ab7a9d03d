"""Every use of DVC's internals. They need the study as the working directory.

`dvc repro` runs one stage at a time and reads and rewrites all of dvc.lock for each. `Record` takes
the same steps around a stage's command, on DVC's own objects, and writes only what changed.
"""

import logging
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import Any

from dvc.dependency import ParamsDependency, param
from dvc.dvcfile import Lockfile
from dvc.exceptions import DvcException
from dvc.fs import GitFileSystem
from dvc.lock import LockError
from dvc.repo import Repo, lock_repo
from dvc.scm import RevError, resolve_rev
from dvc.stage.cache import RunCacheNotFoundError
from dvc.stage.serialize import to_lockfile
from dvc.utils.serialize import dumps_yaml
from dvc_data.hashfile.checkout import CheckoutError, LinkError
from dvc_objects.errors import ObjectDBError, ObjectFormatError
from networkx import descendants

from labelcurve.core import layout
from labelcurve.core.errors import UserError
from labelcurve.core.git import require_repository
from labelcurve.core.lock_text import HEADER, joined, stage_texts
from labelcurve.core.storage import atomic_file, read_json, write_text
from labelcurve.pipeline.compare.revision import Revision
from labelcurve.pipeline.runner.local_runner import OUR_COMMAND

logger = logging.getLogger(__name__)

BUSY_FILES = Path(".dvc/tmp/rwlock")
# DVC's object store and its database of hashes raise errors of their own.
DVC_ERRORS = (
    DvcException,
    CheckoutError,
    LinkError,
    ObjectDBError,
    ObjectFormatError,
    sqlite3.Error,
)
SCORING_STAGES = ("prepare", "sample", "train", "rules", "evaluate", "collect", "crossfit", "final")
ANSWERS_AND_RULES = (layout.LEDGER.name, layout.FINDINGS.name, "rules")
LABELLING = (layout.LEDGER.name, layout.INPUTS.name)  # where answers and batches arrive


class Record:
    def __init__(self, repo: Repo, last: str | None = None) -> None:
        """With `last`, it has only that stage and those that it needs."""
        self._repo = repo
        self._as_known = _pipeline_files()
        graph = repo.index.graph
        if last is not None:
            wanted = [stage for stage in graph if stage.addressing == last]
            if not wanted:
                raise UserError(f"dvc.yaml has no stage `{last}`. Delete it to get a new one.")
            graph = graph.subgraph([*wanted, *descendants(graph, wanted[0])])
        self._stages = {stage.addressing: stage for stage in graph}
        self._unwritten: list[Any] = []
        self.upstream: dict[str, set[str]] = {
            stage.addressing: {earlier.addressing for earlier in graph.successors(stage)}
            for stage in graph
        }
        self.stale_at_start = set(filter(self.is_stale, self.upstream))

    def is_stale(self, name: str) -> bool:
        return bool(self._stages[name].changed())

    def any_stale(self) -> bool:
        """By the files as they are now, which dvc.yaml and dvc.lock are among."""
        return _pipeline_files() != self._as_known or any(map(self.is_stale, self._stages))

    def watched_paths(self) -> list[str] | None:
        """The files that decide whether any stage is stale. None if a user has added stages."""
        if {stage.relpath for stage in self._stages.values()} != {"dvc.yaml"}:
            return None
        paths = set()
        for stage in self._stages.values():
            paths |= {entry.fs_path for entry in (*stage.deps, *stage.outs)}
            paths |= {out.cache_path for out in stage.outs if out.use_cache and out.hash_info}
        return sorted(paths)

    def begin(self, name: str) -> str | None:
        """Clear the stage's outputs and return its command, or None if nothing has to run."""
        stage = self._stages[name]
        with _as_user_error():
            if stage.frozen or not stage.cmd:
                return None
            _keep_last_results(stage)
            stage.remove_outs()
            try:
                self._repo.stage_cache.restore(stage)
            except RunCacheNotFoundError:
                stage.save_deps()  # fails early if one is missing
                return stage.cmd if isinstance(stage.cmd, str) else " && ".join(stage.cmd)
            return None

    def finish(self, name: str) -> None:
        stage = self._stages[name]
        restorable = all(out.use_cache and not out.persist for out in stage.outs)
        with _as_user_error():
            # Readers may label during a run. The stage then keeps the hashes that it began with,
            # so the next run takes in their answers.
            as_begun = [(d, d.hash_info, d.meta) for d in stage.deps if d.def_path in LABELLING]
            _refuse_changed_inputs(stage)
            stage.save(run_cache=restorable and not as_begun)
            for dep, hash_info, meta in as_begun:
                dep.hash_info, dep.meta = hash_info, meta
            stage.commit()
        if not stage.cmd:  # a .dvc file
            stage.dump()
            return
        self._unwritten.append(stage)

    def write(self) -> None:
        """Put the finished stages in dvc.lock."""
        undisturbed = _pipeline_files() == self._as_known
        for pipeline in {stage.path for stage in self._unwritten}:
            stages = [stage for stage in self._unwritten if stage.path == pipeline]
            self._write_lock(Path(pipeline).with_suffix(".lock"), stages)
        self._unwritten.clear()
        if undisturbed:
            self._as_known = _pipeline_files()

    def _write_lock(self, lock: Path, stages: list[Any]) -> None:
        before = stage_texts(lock.read_text(encoding="utf-8") if lock.exists() else HEADER)
        entries = {name: entry for each in stages for name, entry in to_lockfile(each).items()}
        new = stage_texts(dumps_yaml({"schema": "2.0", "stages": entries}))
        if before is not None and new is not None:
            write_text(lock, joined(before | new))
            return
        # On a copy, because DVC writes in place, and a kill would cut the file off.
        with atomic_file(lock) as copy:
            if lock.exists():
                shutil.copyfile(lock, copy)
            Lockfile(self._repo, str(copy)).dump_stages(stages)


def _pipeline_files() -> list[bytes]:
    return [path.read_bytes() for path in (Path("dvc.yaml"), Path("dvc.lock")) if path.exists()]


@contextmanager
def _parsing_params_once() -> Iterator[None]:
    """DVC parses params.yaml anew at each look at a stage, which is most of the time it takes."""
    load = param.load_path
    parsed: dict[tuple[str, bytes], Any] = {}

    def load_once(path: str, fs: Any, **options: Any) -> Any:
        content = fs.read_bytes(path)
        if (path, content) not in parsed:
            values = load(path, fs, **options)
            if fs.read_bytes(path) != content:  # it was saved meanwhile
                return values
            parsed[path, content] = values
        return deepcopy(parsed[path, content])

    param.load_path = load_once
    try:
        yield
    finally:
        param.load_path = load


def _keep_last_results(stage: Any) -> None:
    """DVC deletes outputs before it runs a stage, so a failure would cost the last good ones.

    Our stages replace each of these in one step. A user's own stage may count on the deletion.
    """
    if isinstance(stage.cmd, str) and OUR_COMMAND.fullmatch(stage.cmd):
        for out in stage.outs:
            in_git = not out.use_cache and not out.def_path.startswith("data/")
            if in_git or out.def_path == layout.FINAL.as_posix():
                out.persist = True


def _refuse_changed_inputs(stage: Any) -> None:
    """DVC would record the params and files as they are now, as if the stage had read those."""
    if stage.frozen:
        return
    for dep in stage.deps:
        # Some stages prune what they read in data/, and nothing else writes there during a run.
        expected = dep.def_path.startswith("data/") or dep.def_path in LABELLING
        if not expected and dep.workspace_status():
            raise UserError(f"{dep} changed during the run.", "Run `labelcurve run` again.")


@contextmanager
def _as_user_error() -> Iterator[None]:
    try:
        yield
    except DVC_ERRORS as error:
        cause = f": {error.__cause__}" if error.__cause__ else ""
        raise UserError(f"DVC: {error}{cause}") from error


@contextmanager
def open_record(root: Path, refresh: Callable[[], None], last: str | None) -> Iterator[Record]:
    """Hold the study, once nothing else does. `refresh` may edit dvc.yaml."""
    for library in ("dvc", "dvc_data", "dvc_objects"):  # this also hides their progress bars
        logging.getLogger(library).setLevel(logging.CRITICAL)
    waited = False
    with chdir(root), _as_user_error(), _parsing_params_once(), ExitStack() as held:
        while True:
            try:
                repo = held.enter_context(Repo())
                held.enter_context(lock_repo(repo))
                _clear_cut_off_list()
                refresh()
                record = Record(repo, last)
                break
            except LockError:
                held.close()
                if not waited:
                    logger.info(
                        "Waiting for another run or DVC command in this study to end. "
                        f"If there is none, delete {BUSY_FILES}."
                    )
                waited = True
                time.sleep(1)
        try:
            yield record
        finally:
            _clear_cut_off_list()
            record.write()


def _clear_cut_off_list() -> None:
    """DVC rewrites its list of busy files in place, and refuses all work once it is cut off."""
    try:
        read_json(BUSY_FILES)
    except UserError:
        BUSY_FILES.unlink(missing_ok=True)


def _at_revision(workspace: Repo, rev: str) -> Repo:
    """With today's cache and remotes: those of an old commit may have moved, or be unset."""
    commit = resolve_rev(workspace.scm, resolve_rev(workspace.scm, rev) + "^{commit}")
    tree = GitFileSystem(scm=workspace.scm, rev=commit)
    folder = Path(workspace.root_dir).relative_to(workspace.scm.root_dir)
    today = {key: workspace.config[key] for key in ("core", "cache", "remote")}
    return Repo(str(PurePosixPath("/", *folder.parts)), fs=tree, scm=workspace.scm, config=today)


@contextmanager
def open_revisions(root: Path, rev: str) -> Iterator[tuple[Revision, Revision]]:
    """Yield `rev` (a commit, branch, tag or experiment) and the workspace. Neither is changed."""
    require_repository(root)
    with (
        _reading_study(rev),
        chdir(root),
        Repo() as workspace,
        _at_revision(workspace, rev) as committed,
        tempfile.TemporaryDirectory() as scratch,
    ):
        old, new = (_reading_study(rev)(repo.dvcfs.read_bytes) for repo in (committed, workspace))
        yield (
            Revision(rev, old, Path(scratch)),
            Revision("the workspace", new, Path(scratch), _changed_since_run(workspace)),
        )


def _changed_since_run(repo: Repo) -> list[str]:
    """The params and the files in git that the scores depend on, and that dvc.lock has otherwise.

    Inputs and data are left out, since a clone that only compares has neither.
    """
    changed: set[str] = set()
    for stage in repo.index.stages:
        if stage.addressing.partition("@")[0] not in SCORING_STAGES:
            continue
        for dep in stage.deps:
            if isinstance(dep, ParamsDependency):
                changed.update(*dep.workspace_status().values())
            elif dep.def_path in ANSWERS_AND_RULES and dep.workspace_status():
                changed.add(dep.def_path)
    return sorted(changed)


@contextmanager
def _reading_study(rev: str) -> Iterator[None]:
    try:
        yield
    except RevError as error:
        raise UserError(
            f"There is no revision {rev!r}. Name a branch, tag, commit or experiment; "
            "a shallow clone may have to fetch it first."
        ) from error
    except DvcException as error:
        raise UserError(f"DVC cannot read the study: {error}") from error
