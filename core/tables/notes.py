"""The record of everything that was dropped or assumed on the way from files to data."""

from dataclasses import dataclass, field


@dataclass
class Notes:
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, sentence: str) -> None:
        if sentence not in self.remarks:
            self.remarks.append(sentence)

    def warn(self, sentence: str) -> None:
        """Record something that could make a result misleading."""
        if sentence not in self.warnings:
            self.warnings.append(sentence)

    def copy(self) -> "Notes":
        return Notes(list(self.remarks), list(self.warnings))

    def extend(self, other: "Notes") -> None:
        for sentence in other.remarks:
            self.add(sentence)
        for sentence in other.warnings:
            self.warn(sentence)
