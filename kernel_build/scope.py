"""The one namespace that all kernel files share: its types, structs and constants."""

import ast

from engine.kernel import dialect
from engine.kernel.dialect import CType
from kernel_build.source import Origin, RefusalError

NUMBER_TYPES = ("I8", "U8", "I16", "Int", "I64", "U64", "F32")


class Scope:
    def __init__(self) -> None:
        self.numbers: dict[str, CType] = {
            name: dialect.c_type(getattr(dialect, name)) for name in NUMBER_TYPES
        }
        # Each struct has the declarations of its fields.
        self.structs: dict[str, list[str]] = {}
        self.classes: set[str] = set()
        self.values: dict[str, int] = {}
        self.literals: dict[str, str] = {}
        self._origins: dict[str, Origin] = {}

    def claim(self, name: str, node: ast.stmt, origin: Origin) -> None:
        if name in self._origins:
            raise RefusalError(node, f"{name} is already defined at {self._origins[name]}")
        self._origins[name] = origin

    def evaluate(self, expression: ast.expr) -> int:
        """The value of arithmetic on earlier constants."""
        code = compile(ast.Expression(expression), "<constant>", "eval")
        try:
            value = eval(code, {"__builtins__": {}}, self.values)
        except (NameError, TypeError, ArithmeticError, ValueError) as error:
            raise RefusalError(expression, f"not a constant: {error}") from None
        if not isinstance(value, int):
            raise RefusalError(expression, "a constant must be a whole number")
        return int(value)

    def number_type(self, annotation: ast.expr) -> str:
        if isinstance(annotation, ast.Name) and annotation.id in self.numbers:
            return annotation.id
        raise RefusalError(annotation, f"{ast.unparse(annotation)} is not a kernel number type")

    def int_fields(self, struct: ast.expr) -> tuple[str, ...]:
        """Return the names of a struct's fields, which must all be `Int` or an alias of it."""
        fields = [field.split() for field in self.structs.get(ast.unparse(struct), [])]
        if not fields or any(self.numbers.get(each[0]) != self.numbers["Int"] for each in fields):
            raise RefusalError(struct, f"{ast.unparse(struct)} is not a struct of Int fields")
        return tuple(each[1] for each in fields)

    def literal(self, type_name: str, expression: ast.expr) -> str:
        """Write a constant as a literal of its declared type, so that C gives it that width."""
        value, values = self.evaluate(expression), self.numbers[type_name].values
        if value not in values:
            raise RefusalError(expression, f"{value} does not fit {type_name}")
        suffix = {2**64: "ULL", 2**63: "LL"}.get(values.stop, "")
        return f"(<{type_name}>{value}{suffix})"

    def find_type(self, annotation: ast.expr | None) -> str | None:
        """Cython's spelling of an annotation, or None for a Python type."""
        match annotation:
            case ast.Name(id="bool"):
                return "bint"
            case ast.Name(id=name) if name in self.numbers or name in self.classes:
                return name
            case ast.Name(id=name) if name in self.structs:
                return f"{name}*"
            case ast.Subscript(value=ast.Name(id="Array"), slice=item):
                return f"{self.number_type(item)}*"
        return None

    def require_type(self, annotation: ast.expr | None, owner: ast.stmt | ast.arg) -> str:
        if found := self.find_type(annotation):
            return found
        if annotation is None:
            raise RefusalError(owner, "a type annotation is missing")
        raise RefusalError(owner, f"{ast.unparse(annotation)} is not a kernel type")

    def find_storage(self, statement: ast.stmt) -> str | None:
        """The declaration for `name = array(...)` or `name = Struct()`.

        A struct is declared as an array of one. That decays to a pointer wherever it is used, so
        it is passed and assigned by reference, like the Python object that it stands for.
        """
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as call):
                pass
            case _:
                return None
        match call:
            case ast.Call(func=ast.Name(id=item), args=[]) if item in self.structs:
                return f"{item} {name}[1]"
            case ast.Call(func=ast.Name(id="array"), args=[item_type, *shape]) if shape:
                lengths = "".join(f"[{self.evaluate(length)}]" for length in shape)
                if isinstance(item_type, ast.Name) and item_type.id in self.structs:
                    return f"{item_type.id} {name}{lengths}[1]"
                return f"{self.number_type(item_type)} {name}{lengths}"
        return None
