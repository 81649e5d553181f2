"""Flags from option models, so that a type, a default and a description are written once.

A flag's `dest` is its key in `study.toml`, with dots between nested tables.
"""

from argparse import Action, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator, Mapping
from types import NoneType
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic.fields import FieldInfo

ANY_NAME = "*"


class Once(Action):
    """Refuses a repeat, which would drop a value in silence."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        if getattr(namespace, self.dest, value) != value:
            raise ArgumentError(self, "it is given twice, and takes one value")
        setattr(namespace, self.dest, value)


class _Switch(BooleanOptionalAction):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        earlier = getattr(namespace, self.dest, None)
        super().__call__(parser, namespace, value, flag)
        if earlier not in (None, getattr(namespace, self.dest)):
            raise ArgumentError(self, "it is given twice, both on and off")


class Pairs(Action):
    """Collects repeated NAME=VALUE flags into a table. With the placeholder [NAME=], it is optional."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, text: Any, flag: str | None = None
    ) -> None:
        name, is_named, value = text.partition("=")
        if not is_named and str(self.metavar).startswith("["):
            name, value = ANY_NAME, text
        if not name or not value:
            raise ArgumentError(self, f"write {text!r} as {self.metavar}")
        self.add(vars(namespace).setdefault(self.dest, {}), name, value)

    def add(self, table: dict[str, Any], name: str, value: str) -> None:
        if name in table:
            raise ArgumentError(self, "it is given twice" + ("" if name == ANY_NAME else f" for {name!r}"))
        table[name] = value


class _ListPairs(Pairs):
    def add(self, table: dict[str, Any], name: str, value: str) -> None:
        table.setdefault(name, []).append(value)


def add_flags(
    parser: ArgumentParser,
    title: str,
    model: type[BaseModel],
    flags: Mapping[str, str],
    table: str = "",
    about: str | None = None,
) -> None:
    """Add a group of flags, each written with its placeholder, for fields of the model at `table`."""
    group = parser.add_argument_group(title, about)
    for usage, name in flags.items():
        flag, _, placeholder = usage.partition(" ")
        field = model.model_fields[name]
        settings: dict[str, Any] = _behaviour(field) | ({"metavar": placeholder} if placeholder else {})
        group.add_argument(flag, dest=f"{table}.{name}".lstrip("."), help=_help(field), **settings)


def _behaviour(field: FieldInfo) -> dict[str, Any]:
    """Values stay text, which the model then converts and checks."""
    forms = list(_forms(field.annotation))
    if forms[0] is bool:
        return {"action": _Switch}
    if get_origin(forms[0]) is tuple:
        return {"action": "append"}
    if get_origin(forms[0]) is dict:
        return {"action": _ListPairs if get_origin(next(_forms(get_args(forms[0])[1]))) is tuple else Pairs}
    if all(get_origin(form) is Literal for form in forms):
        return {"action": Once, "choices": [choice for form in forms for choice in get_args(form)]}
    return {"action": Once} | ({"type": forms[0]} if forms in ([int], [float]) else {})


def _forms(annotation: Any) -> Iterator[Any]:
    """The types that an annotation allows, but for None."""
    if isinstance(annotation, TypeAliasType):
        yield from _forms(annotation.__value__)
    elif get_origin(annotation) is Annotated:
        yield from _forms(get_args(annotation)[0])
    elif get_origin(annotation) is Union:
        yield from (form for member in get_args(annotation) for form in _forms(member))
    elif annotation is not NoneType:
        yield annotation


def _help(field: FieldInfo) -> str:
    default = " ".join(field.default) if isinstance(field.default, tuple) else field.default
    is_shown = default != "" and type(default) in (str, int, float)
    return ((field.description or "") + (f" Default: {default}." if is_shown else "")).replace("%", "%%")
