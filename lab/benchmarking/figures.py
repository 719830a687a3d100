"""A measured figure, and the limits beyond which its benchmark fails."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    most: float | None  # With neither limit, the figure is only reported.
    unit: str
    detail: str = ""
    least: float | None = None

    @property
    def is_met(self) -> bool:
        is_low = self.least is not None and not self.value >= self.least
        return not is_low and (self.most is None or self.value <= self.most)

    def __str__(self) -> str:
        parts = [f"{self.name}: {self.value:.3g} {self.unit}", self.detail]
        if limits := [f"{limit:g}" for limit in (self.least, self.most) if limit is not None]:
            target = "at least " * (self.most is None) + " to ".join(limits)
            parts.insert(1, f"(target {target}, {'met' if self.is_met else 'MISSED'})")
        return " ".join(part.strip() for part in parts).rstrip()
