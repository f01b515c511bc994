"""One case's random choices, its verdicts, and its record of what occurred."""

import random
from collections import Counter


class Mismatch(Exception):
    """kummer and Sage disagree."""


class Case(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.comparisons = 0
        self.kinds = Counter()
        self.log = []

    def chance(self, probability):
        return self.random() < probability

    def pick(self, weights):
        """A key of `weights`."""
        return self.choices(list(weights), weights.values())[0]

    def saw(self, kind, times=1):
        if times:
            self.kinds[kind] += int(times)

    def note(self, *words):
        """Keeps `words` for the report of a failure."""
        self.log.append(words)

    def equal(self, what, ours, expected):
        """Each entry of a list counts as a comparison."""
        self.comparisons += len(expected) if isinstance(expected, list) else 1
        if ours != expected:
            raise Mismatch(f"{what}\n  kummer: {ours}\n  Sage:   {expected}")

    def refuses(self, what, cause, call, *arguments):
        """Checks that the call, which Sage has shown to have no answer, names the `cause`."""
        try:
            answer = call(*arguments)
        except ValueError as error:
            self.equal(f"'{error}' names '{cause}'", cause in str(error), True)
            self.saw(f"refused: {what}")
        else:
            raise Mismatch(f"{what}\n  kummer: {answer}\n  Sage:   there is none")
