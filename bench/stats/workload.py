"""The one definition of the same workload, for paired runs, history, result files and the charts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Workload:
    """What a result's `workload` says. Every part is a checksum; only a kernel has more than one."""

    whole: str
    data: str = ""
    """Without the values that are passed to the kernel."""
    answers: str = ""
    """The expected outputs, if there are any."""
    values: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        whole, data, answers, values = [*text.split(";", 3), "", "", ""][:4]
        return cls(
            whole, data, answers, dict(pair.rpartition("=")[::2] for pair in values.split(",") if pair)
        )

    def __str__(self) -> str:
        values = ",".join(f"{name}={value}" for name, value in sorted(self.values.items()))
        return f"{self.whole};{self.data};{self.answers};{values}" if values else self.whole

    def changed_values(self, other: "Workload") -> list[str]:
        """A value may come, go or be renamed, and may change if the right answer does not depend on it."""
        if self.answers and self.answers == other.answers:
            return []
        return [name for name, value in sorted(self.values.items()) if other.values.get(name, value) != value]

    def same_as(self, other: "Workload") -> bool:
        if self.values and other.values:
            return self.data == other.data and not self.changed_values(other)
        # Without values, `whole` is of the data alone; or else it comes from a release that kept no parts.
        return self.whole in (other.whole, other.data) or other.whole == self.data


def same_workload(one: str | None, other: str | None) -> bool:
    """No verdict crosses two known workloads."""
    return one == other or not one or not other or Workload.parse(one).same_as(Workload.parse(other))
