"""Finds out where a language came from, so that another process can get it too."""

import importlib
import sys
import uuid
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from types import BuiltinFunctionType
from weakref import WeakValueDictionary

from ._native import GrammarError, Language

# Each loading of a grammar has a token. So a worker loads it once, and again if its author has.
_loaded: WeakValueDictionary[str, Language] = WeakValueDictionary()


def reduce(language: Language) -> tuple[Callable[..., Language], tuple[object, ...]]:
    """Pickle a language as the way to get it. Pickles refer to these functions by name."""
    if grammar := language._grammar:
        token = next((token for token, known in list(_loaded.items()) if known == language), uuid.uuid4().hex)
        _loaded[token] = language
        return from_grammar, (str(grammar[0]), grammar[1], token)
    if package := _package_function(language):
        return from_package, package
    if language._compiled and (library := language._compiled[1]):
        arguments = (str(library.resolve()), language.name)
        try:
            if from_library(*arguments) == language:
                return from_library, arguments
        except (GrammarError, OSError):
            pass
    raise TypeError(f"cannot pickle {language!r}: it is from neither a grammar's package nor a library that exports it")


# This keeps the latest ones alive between a worker's tasks.
@lru_cache(maxsize=32)
def from_grammar(path: str, name: str | None, token: str) -> Language:
    return _loaded.get(token) or _loaded.setdefault(token, Language.from_grammar(path, name))


def from_package(module: str, function: str) -> Language:
    return Language(getattr(importlib.import_module(module), function)())


def from_library(path: str, name: str | None) -> Language:
    return Language._from_library(Path(path), name)


def name(language: Language) -> str | None:
    """The name of a compiled grammar. Before ABI 15, only its package tells it."""
    if language.name or not (package := _package_function(language)):
        return language.name
    module, function = package
    if function != "language":
        return function.removeprefix("language_")
    return module.removesuffix("._binding").rpartition(".")[2].removeprefix("tree_sitter_")


def _package_function(language: Language) -> tuple[str, str] | None:
    """The extension module of a grammar's package, and the function in it that gives this language."""
    for module_name, module in list(sys.modules.items()):
        if "tree_sitter" not in module_name or "binding" not in module_name:
            continue
        for function_name, function in list(getattr(module, "__dict__", {}).items()):
            if "language" in function_name and isinstance(function, BuiltinFunctionType) and _gives(function, language):
                return module_name, function_name
    return None


def _gives(function: Callable[[], object], language: Language) -> bool:
    try:
        pointer = function()
        if isinstance(pointer, int):
            return language._compiled is not None and pointer == language._compiled[0]
        return Language(pointer) == language
    except (TypeError, ValueError):
        return False
