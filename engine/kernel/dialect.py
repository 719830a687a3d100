"""The forms that kernel files are written in, as they behave when interpreted.

The build never compiles this file. It gives each form a C meaning instead, which docs/kernel.md
lists. Assigning `array(...)` or `Struct()` allocates storage. An annotation declares a number, or a
reference to storage elsewhere, as it would in Python.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from mmap import mmap
from struct import calcsize
from typing import Annotated, Any, NamedTuple, Protocol, TypeAlias, TypeVar, get_args, overload

T = TypeVar("T")


class CType(NamedTuple):
    name: str
    struct_format: str

    @property
    def values(self) -> range:
        count = 1 << 8 * calcsize(self.struct_format)
        return range(count) if self.struct_format.isupper() else range(-count // 2, count // 2)


I8: TypeAlias = Annotated[int, CType("signed char", "b")]
U8: TypeAlias = Annotated[int, CType("unsigned char", "B")]
I16: TypeAlias = Annotated[int, CType("short", "h")]
Int: TypeAlias = Annotated[int, CType("int", "i")]
I64: TypeAlias = Annotated[int, CType("long long", "q")]
U64: TypeAlias = Annotated[int, CType("unsigned long long", "Q")]
# Builds may round this differently, so only the lab's kernel uses it.
F32: TypeAlias = Annotated[float, CType("float", "f")]

Buffer: TypeAlias = bytearray | memoryview | mmap


class Array(Protocol[T]):
    """A pointer. Interpreted, it refuses an index past its end and a value that does not fit."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


def c_type(number_type: object) -> CType:
    found: CType = get_args(number_type)[1]
    return found


@overload
def array(item: type[T], length: int, /) -> Array[T]: ...
@overload
def array(item: type[T], rows: int, columns: int, /) -> Array[Array[T]]: ...
@overload
def array(item: type[T], planes: int, rows: int, columns: int, /) -> Array[Array[Array[T]]]: ...
def array(item: Any, *shape: int) -> Any:
    """Storage for numbers or structs. It starts as zeros, except inside a compiled function."""
    if len(shape) > 1:
        return [array(item, *shape[1:]) for _ in range(shape[0])]
    if isinstance(item, type):
        return [item() for _ in range(shape[0])]
    return view(item, bytearray(shape[0] * calcsize(c_type(item).struct_format)))


def view(item: type[T], buffer: Buffer) -> Array[T]:
    """The buffer as an array. The caller keeps the buffer alive, and of a fixed size."""
    octets: Any = memoryview(buffer).cast("B")
    items: Array[T] = octets.cast(c_type(item).struct_format)
    return items


def tail(items: Array[T], start: int) -> Array[T]:
    """The same numbers, from `start` on."""
    assert isinstance(items, memoryview)
    assert start >= 0
    return items[start:]


def _blank(template: object) -> object:
    if isinstance(template, memoryview):
        octets: Any = memoryview(bytearray(template.nbytes))
        return octets.cast(template.format)
    if isinstance(template, list):
        return [_blank(item) for item in template]
    return type(template)()


def _storage(cls: type) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(cls).items()
        if not name.startswith("__") and not callable(value)
    }


def struct(cls: type[T]) -> type[T]:
    """A class of fields alone, which kernel functions take by reference."""
    storage = _storage(cls)

    def new(cls: type[T], /, *_: object) -> T:
        instance = object.__new__(cls)
        vars(instance).update(dict.fromkeys(cls.__annotations__, 0))
        vars(instance).update({name: _blank(template) for name, template in storage.items()})
        return instance

    type.__setattr__(cls, "__new__", new)
    return cls


def copy(target: T, source: T) -> None:
    """Overwrite one struct, of numbers and flat arrays, with another."""
    for name, value in vars(source).items():
        if isinstance(value, memoryview):
            vars(target)[name][:] = value
        else:
            vars(target)[name] = value


def clear(target: object) -> None:
    """Set a struct of arrays to zeros."""
    for value in target if isinstance(target, list) else vars(target).values():
        if isinstance(value, memoryview):
            value.cast("B")[:] = bytes(value.nbytes)
        else:
            clear(value)


def assign(kind: type[T], target: T, fields: dict[str, int]) -> None:
    """Set every field of a struct of `Int` fields, by name. Only in exported code."""
    vars(target).update({name: fields[name] for name in kind.__annotations__})


def cast(number_type: type[int], value: float) -> int:
    """The value as another type of whole number: rounded towards zero, and wrapped to fit."""
    values = c_type(number_type).values
    return (int(value) - values.start) % (values.stop - values.start) + values.start


def squares(bitboard: int) -> Iterator[int]:
    """The set bits, lowest first. Only as the iterable of a `for` loop."""
    assert bitboard >= 0
    while bitboard:
        yield (bitboard & -bitboard).bit_length() - 1
        bitboard &= bitboard - 1


def built_variant() -> int:
    """The variant's number. To interpret another, the loader imports a copy of the package."""
    return getattr(sys.modules[__name__.rpartition(".")[0]], "BUILT_VARIANT", 0)


Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """A C function. It holds no GIL and cannot raise."""
    return function


def inline(function: Function) -> Function:
    """A kernel function that is always inlined, so that constant arguments specialise it."""
    return function


def exported(definition: Function) -> Function:
    """A function or class that Python can call. Any Python may be used inside it."""
    if isinstance(definition, type):
        struct(definition)
    return definition


# `with nogil():` lets other threads run while exported code calls the kernel.
nogil = nullcontext
