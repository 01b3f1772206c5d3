"""One call of the library: its options, its progress bar, Ctrl-C, and its errors."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from tqdm.auto import tqdm

from shoal import _core
from shoal._errands import Errands
from shoal._external import ExternalModel
from shoal._keywords import as_text, respelt
from shoal._tables import Data, Table, is_path

Product = TypeVar("Product")

STAGES = ("searching", "running", "tabulating")
MEASUREMENTS = ("class_errors", "evidence")  # findings that warn of nothing


class Finding(NamedTuple):
    kind: str
    text: str


class FindingWarning(UserWarning):
    """Something that you should know beside the numbers."""


def warn_of(findings: Iterable[Finding]) -> None:
    for kind, text in findings:
        if kind not in MEASUREMENTS:
            warnings.warn(text, FindingWarning, stacklevel=4)


@contextmanager
def errors_respelt() -> Iterator[None]:
    try:
        yield
    except (_core.InputError, _core.SystemFailure) as error:
        raise type(error)(respelt(str(error))) from None


def _is_unset(value: object) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


class Call:
    def __init__(self, data: Data | Table, keywords: Mapping[str, Any]) -> None:
        given = {name: value for name, value in keywords.items() if not _is_unset(value)}
        self.options = _core.Options()
        self.watch = _core.Watch()
        # The library's own `quiet` would also stop it from hearing of Ctrl-C.
        self.quiet = bool(given.pop("quiet", False))
        self.failures: list[BaseException] = []
        self.errands = Errands()
        self.model = given.pop("model") if isinstance(given.get("model"), ExternalModel) else None
        if callable(given.get("model")):
            raise _core.InputError(
                "model is a module or a function. Wrap it in shoal.torch.Model or shoal.jax.Model."
            )
        if self.model is not None:
            with errors_respelt():
                self.model.attach(self.options, self.errands, self.failures)
        if "config" in given:
            self.options.set_file(given.pop("config"))
        self.table: Table | None = None
        if is_path(data):
            given["data"] = data
        elif data is not None:
            self.table = data if isinstance(data, Table) else Table.of(data)
            self.table.lend_to(self.options)
        for name, value in given.items():
            if name in ("data", "labels", "test_data", "test_labels") and not is_path(value):
                raise _core.InputError(
                    f"{name} takes a path. Rows in memory are the first argument, as a frame or "
                    "(X, y), and their test rows come from test_fraction."
                )
            self.options.set(name.rstrip("_"), as_text(value))

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Raises what the model raised, in place of the interruption that this caused."""
        try:
            with errors_respelt():
                yield
        except _core.Interrupted:
            if not self.failures:
                raise
        if self.failures:
            # Its frames hold the options, which hold this list where no collector can look.
            first = self.failures[0]
            self.failures.clear()
            raise first

    def carry_out(self, work: Callable[[_core.Options, _core.Watch], Product]) -> Product:
        # Only the main thread gets signals, so the work has another.
        shape = "{desc} {percentage:3.0f} % {bar} {elapsed}"
        with (
            self.guarded(),
            ThreadPoolExecutor(1) as pool,
            tqdm(
                total=1.0, bar_format=shape, delay=1, leave=False, disable=self.quiet or None
            ) as bar,
            self.errands.opened(),
        ):
            running = pool.submit(work, self.options, self.watch)
            running.add_done_callback(lambda _: self.errands.wake())
            try:
                while not running.done():
                    self.errands.serve_one(timeout=0.1)
                    stage, share = self.watch.progress()
                    bar.set_description_str(STAGES[stage], refresh=False)
                    bar.update(share - bar.n)
            finally:
                self.watch.cancel()
            return running.result()
