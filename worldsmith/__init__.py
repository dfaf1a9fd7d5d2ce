"""Make verified worlds with hidden rules, and measure whether a model can discover them by experiment.

This is the whole public API. Each name is imported when it is first used.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from worldsmith.api import LoadedWorld, bench, bench_async, build, generate, grade, load, probe, report
    from worldsmith.bench.runner import Result
    from worldsmith.bench.runs import Run
    from worldsmith.bench.settings import Limits, Model, Price
    from worldsmith.errors import CheckFailed, InputError, ProviderError, SpecError, WorldsmithError
    from worldsmith.report.document import Report
    from worldsmith.world import Brief, Evidence, Explorer, Feedback, Question, Spec, Task, Verdict

__all__ = [
    "Brief",
    "CheckFailed",
    "Evidence",
    "Explorer",
    "Feedback",
    "InputError",
    "Limits",
    "LoadedWorld",
    "Model",
    "Price",
    "ProviderError",
    "Question",
    "Report",
    "Result",
    "Run",
    "Spec",
    "SpecError",
    "Task",
    "Verdict",
    "WorldsmithError",
    "bench",
    "bench_async",
    "build",
    "generate",
    "grade",
    "load",
    "probe",
    "report",
]

# The lightest come first, so that a name loads little more than its own module.
_HOMES = ("errors", "world", "api", "bench.settings", "bench.runs", "bench.runner", "report")
_STAGES = ("bench", "build", "generate", "report")


class _Stage(ModuleType):
    """A submodule that shares its name with a function of the API. Calling it calls that function."""

    @property
    def __wrapped__(self) -> Any:
        return getattr(import_module(f"{__name__}.api"), self.__name__.rpartition(".")[2])

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.__name__,)


class _Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name in _STAGES:
            value = import_module(f"{__name__}.{name}")
        elif name == "__version__":
            value = import_module("importlib.metadata").version(__name__)
        elif name in __all__:
            homes = (vars(import_module(f"{__name__}.{home}")) for home in _HOMES)
            value = next(names[name] for names in homes if name in names)
        else:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        setattr(self, name, value)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing a submodule binds it here, over any function of the same name, so the module must serve as both.
        if name in _STAGES and type(value) is ModuleType:
            value.__class__ = _Stage
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*__all__, *super().__dir__()})


__version__: str
sys.modules[__name__].__class__ = _Package
