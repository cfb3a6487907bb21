"""Tells an address space how each kind of the engine's objects is seen, and where it lies."""

from __future__ import annotations

from zdbg.targets.builtin.memory.space import Space
from zdbg.targets.builtin.models import (
    arrays,
    classes,
    counted,
    functions,
    objects,
    oplines,
    owners,
    parameters,
    registries,
    stack,
    strings,
    trees,
    variables,
    zvals,
)
from zdbg.targets.builtin.models.discovery import discover


def register_models(space: Space) -> None:
    values = zvals.VIEWS | counted.VIEWS | strings.VIEWS | arrays.VIEWS | objects.VIEWS
    code = oplines.VIEWS | functions.VIEWS | classes.VIEWS | trees.VIEWS
    space.views.update(values | code | stack.VIEWS | registries.VIEWS | parameters.VIEWS)
    space.locators.update(
        functions.LOCATORS | stack.LOCATORS | owners.LOCATORS | variables.LOCATORS
    )
    space.locators.update(parameters.LOCATORS)
    space.discover = discover
