"""A pydantic model taken apart, so that one bad field does not cost its neighbours."""

import typing
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cached_property
from typing import Any

from pydantic import BaseModel
from pydantic_core import CoreSchema, SchemaValidator, ValidationError, core_schema

from .graders import Grader, grader_for, unwrap


class OneOf:
    """`Annotated[str, OneOf(values)]`: a Literal whose options come from data."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = list(values)

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> CoreSchema:
        options = core_schema.literal_schema(self.values)
        return core_schema.nullable_schema(options) if unwrap(source)[2] else options


def options_for(annotation: Any, metadata: Iterable[Any] = ()) -> list[Any] | None:
    """Every value of a finite type, or None."""
    kind, marks, nullable = unwrap(annotation, metadata)
    found: list[Any]
    if listed := [mark for mark in marks if isinstance(mark, OneOf)]:
        found = listed[-1].values
    elif typing.get_origin(kind) is typing.Literal:
        found = [each for each in typing.get_args(kind) if each is not None]
    elif kind is bool:
        found = [False, True]
    elif isinstance(kind, type) and issubclass(kind, Enum):
        found = list(kind)
    else:
        return None
    return [*found, None] if nullable else found


class Fields:
    """The fields of a model, each validated and graded alone. Model validators do not run."""

    def __init__(self, model: type[BaseModel]) -> None:
        model.model_rebuild()
        self.model = model
        self.infos = model.model_fields
        self.names = list(self.infos)
        self.graders: dict[str, Grader] = {
            name: grader_for(info.annotation, info.metadata, (model,))
            for name, info in self.infos.items()
        }
        self.with_label_checks = [
            name for name, grader in self.graders.items() if "missed" in grader.directions
        ]

    @cached_property
    def options(self) -> dict[str, list[Any]]:
        return {
            name: found
            for name, info in self.infos.items()
            if (found := options_for(info.annotation, info.metadata))
        }

    def validate(
        self, raw: Mapping[str, Any], *, defaults: bool
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """The valid values, and what is wrong with each of the others. Unknown keys are dropped."""
        validator = self._with_defaults if defaults else self._without_defaults
        try:
            return validator.validate_python(raw, strict=True), {}
        except ValidationError:
            pass
        given = {self._name_of.get(key, key): value for key, value in raw.items()}
        faults: dict[str, str] = {}
        while True:
            try:
                values: dict[str, Any] = validator.validate_python(
                    {name: value for name, value in given.items() if name not in faults}
                )
                break
            except ValidationError as error:
                found = {str(each["loc"][0]): _describe(each) for each in error.errors()[::-1]}
                if found.keys() <= faults.keys():
                    raise
                faults |= found
        for name, value in values.items():
            if name in given and name not in faults and _swaps_truth(given[name], value):
                faults[name] = "true and false are not numbers"
        return {name: value for name, value in values.items() if name not in faults}, faults

    def build(self, values: dict[str, Any]) -> Any:
        """An instance with these fields only: touching another raises AttributeError."""
        instance = self.model.model_construct(set(values), **values)
        for name in instance.__dict__.keys() - values.keys():
            del instance.__dict__[name]
        return instance

    @cached_property
    def _name_of(self) -> dict[str, str]:
        return {info.alias: name for name, info in self.infos.items() if info.alias}

    @cached_property
    def _with_defaults(self) -> SchemaValidator:
        return self._validator(defaults=True)

    @cached_property
    def _without_defaults(self) -> SchemaValidator:
        return self._validator(defaults=False)

    def _validator(self, *, defaults: bool) -> SchemaValidator:
        schema: Any = self.model.__pydantic_core_schema__
        definitions = schema.get("definitions", [])
        config: Any = {}
        while schema["type"] != "model-fields":
            config = schema.get("config", config)
            if schema["type"] == "definition-ref":
                schema = next(each for each in definitions if each["ref"] == schema["schema_ref"])
            else:
                schema = schema["schema"]
        fields = {}
        for name, field in schema["fields"].items():
            inner = field["schema"]
            if inner["type"] == "default" and not defaults:
                inner = inner["schema"]
            fields[name] = core_schema.typed_dict_field(
                inner, required=False, validation_alias=field.get("validation_alias")
            )
        config = {**config, "validate_by_name": True, "loc_by_alias": False, "strict": False}
        table = core_schema.typed_dict_schema(fields, extra_behavior="ignore", config=config)
        return SchemaValidator(core_schema.definitions_schema(table, definitions))


def _describe(error: Any) -> str:
    place = ".".join(map(str, error["loc"][1:]))
    return f"{place}: {error['msg']}" if place else str(error["msg"])


def _swaps_truth(raw: Any, value: Any) -> bool:
    """Whether pydantic turned a number into a boolean or back, which would make 0 equal false."""
    if isinstance(raw, int | float):
        return isinstance(raw, bool) != isinstance(value, bool)
    if isinstance(raw, dict) and isinstance(value, BaseModel | dict):
        held = value if isinstance(value, dict) else value.__dict__
        return any(_swaps_truth(raw[key], item) for key, item in held.items() if key in raw)
    if isinstance(raw, list) and isinstance(value, list | tuple):
        return any(map(_swaps_truth, raw, value))
    return False
