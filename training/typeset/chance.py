"""The random choices that pages are composed from."""

from collections.abc import Mapping
from random import Random


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted[T](self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def one[T](self, *options: T) -> T:
        return self.choice(options)

    def skewed(self, low: float, high: float) -> float:
        """Log-uniform, so small values are the commonest."""
        return float(low * (high / low) ** self.random())

    def count(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, more often a small one."""
        return int(self.skewed(low, max(low, high) + 1))
