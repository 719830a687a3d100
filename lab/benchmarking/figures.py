"""A measured figure, and the limit above which its benchmark fails."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    most: float | None  # None if the figure is only reported
    unit: str
    detail: str = ""

    @property
    def is_met(self) -> bool:
        return self.most is None or self.value <= self.most

    def __str__(self) -> str:
        parts = [f"{self.name}: {self.value:.3g} {self.unit}", self.detail]
        if self.most is not None:
            parts.insert(1, f"(target {self.most:g}, {'met' if self.is_met else 'MISSED'})")
        return " ".join(parts).rstrip()
