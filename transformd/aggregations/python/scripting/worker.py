"""The child process: it answers requests on a socket until the other end closes.

It is run by its path and imports nothing of transformd, so that it starts quickly.
"""

import base64
import copy
import faulthandler
import inspect
import json
import resource
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import lru_cache
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_BATCH_ROWS = 65_536
_YEAR_2000 = np.datetime64("2000-01-01", "us")
_LAST_RESORT_SECONDS = 10


class _OutOfTime(BaseException):
    """Not an `Exception`, which a script might catch."""


class _Batch(dict[str, Array]):
    def __missing__(self, name: str) -> Array:
        raise LookupError(f'there is no field "{name}" among {", ".join(self)}; add it to "fields"')


class _Program:
    def __init__(self, description: dict[str, Any]) -> None:
        self.scripts, self.params = description["scripts"], description["params"]
        self.kinds: dict[str, str] = description["kinds"]
        self.step = "map_script"
        """The one that runs, or that ran last."""

    def combined(self, columns: list[bytes]) -> str:
        """`columns` has each field's values, and then a byte for each row that says if it is NULL."""
        state = copy.deepcopy(self.params)
        state = self._advanced("init_script", state)
        for batch in self._batches(columns):
            state = self._advanced("map_script", state, batch)
        if "combine_script" in self.scripts:
            state = self._call("combine_script", state)
        elif isinstance(state, dict):
            state = state.get("facet", state)
        return json.dumps(state, default=_plain)

    def reduced(self, results: list[bytes]) -> str | None:
        value = [json.loads(result) for result in results]
        if "reduce_script" in self.scripts:
            value = self._call("reduce_script", value)
        # jsonb has no NaN, so that becomes text. It can't hold a NUL or half a surrogate pair.
        plain = json.loads(json.dumps(value, default=_plain), parse_constant=str)
        text = json.dumps(plain, ensure_ascii=False, allow_nan=False)
        if b"\\u0000" in text.encode().replace(b"\\\\", b""):
            raise ValueError("PostgreSQL can't hold a NUL in text; remove it")
        return None if plain is None else text

    def blame(self, error: BaseException) -> str:
        """The file and line of the innermost call in a user's file, or else of the function."""
        path, _, _, line = self.scripts.get(self.step, self.scripts["map_script"])
        paths = {script[0] for script in self.scripts.values()}
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in paths:
                path, line = frame.f_code.co_filename, number
        return f"{path}:{line}: {self.step}"

    def _advanced(self, step: str, state: Any, *batch: _Batch) -> Any:
        returned = self._call(step, state, *batch) if step in self.scripts else None
        return state if returned is None else returned

    def _call(self, step: str, *arguments: Any) -> Any:
        self.step = step
        function, takes_params = _function(*self.scripts[step][:3])
        return function(
            *arguments, **{"params": copy.deepcopy(self.params)} if takes_params else {}
        )

    def _batches(self, columns: list[bytes]) -> Iterator[_Batch]:
        arrays = {
            name: _decoded(kind, data, np.frombuffer(nulls, bool))
            for (name, kind), data, nulls in zip(
                self.kinds.items(), columns[::2], columns[1::2], strict=True
            )
        }
        for start in range(0, len(columns[1]), _BATCH_ROWS):
            yield _Batch(
                {name: every[start : start + _BATCH_ROWS] for name, every in arrays.items()}
            )


def _decoded(kind: str, data: bytes, nulls: Array) -> Array:
    values: Array
    missing: Any = None
    if kind in ("text", "json"):
        text = data[:-1].decode()
        items = (
            text.split("\0") if kind == "text" else json.loads("[" + text.replace("\0", ",") + "]")
        )
        values = np.fromiter(items, object, len(items))
    elif kind == "time":
        values = _YEAR_2000 + np.frombuffer(data, ">i8").astype("timedelta64[us]")
        missing = np.datetime64("NaT", "us")
    elif kind == "boolean":
        values = np.frombuffer(data, bool).copy()
    else:
        code = "i8" if kind == "integer" else "f8"
        values, missing = np.frombuffer(data, f">{code}").astype(code), np.nan
    return np.where(nulls, missing, values) if nulls.any() else values


@lru_cache(maxsize=256)
def _function(path: str, text: str, name: str) -> tuple[Callable[..., Any], bool]:
    function = getattr(_module(path, text), name)
    return function, "params" in inspect.signature(function).parameters


@lru_cache(maxsize=64)
def _module(path: str, text: str) -> ModuleType:
    module = ModuleType(f"scripted_metric_{len(sys.modules)}")
    module.__file__, sys.modules[module.__name__] = path, module
    exec(compile(text, path, "exec"), vars(module))
    return module


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, Decimal):
        return float(value)
    raise TypeError(f"a {type(value).__name__} is not JSON; give numbers, text, lists and dicts")


def _interrupt(*_: object) -> None:
    raise _OutOfTime


def _answer(
    description: dict[str, Any], work: str, cells: list[list[bytes]], seconds: float
) -> tuple[str, Any]:
    """`done` and the results, or what went wrong and where."""
    program = _Program(description)
    perform = program.combined if work == "combine" else program.reduced
    # Should the parent die, nothing else would end a loop that ignores signals.
    faulthandler.dump_traceback_later(seconds + _LAST_RESORT_SECONDS, exit=True)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return "done", [perform(cell) for cell in cells]
    except _OutOfTime as error:
        return "time", program.blame(error)
    except MemoryError as error:
        return "memory", program.blame(error)
    except BaseException as error:
        return "error", f"{program.blame(error)} failed: {type(error).__name__}: {str(error)[:500]}"
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.flush()


def _serve(socket: int, memory: int) -> None:
    ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
    limit = memory if ceiling == resource.RLIM_INFINITY else min(memory, ceiling)
    with suppress(ValueError, OSError):  # macOS refuses any limit below what is already mapped
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    signal.signal(signal.SIGALRM, _interrupt)
    with Connection(socket) as parent, suppress(EOFError, OSError):
        while True:
            parent.send(_answer(*parent.recv()))


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
