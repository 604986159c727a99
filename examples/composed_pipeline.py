"""Any part of a pipeline can be your own object. It needs the right method, and no base class."""

from collections.abc import Sequence

import kgharvest as kg


class Hedger:
    """A Paraphraser that needs no model."""

    def paraphrase(self, sentences: Sequence[str]) -> list[list[str]]:
        """Put each sentence in two frames."""
        frames = ["As everyone knows, {}", "The guide told us that {}"]
        return [[frame.format(sentence) for frame in frames] for sentence in sentences]


harvester = kg.Harvester(scorer="bert", paraphraser=Hedger(), searcher="heap")
language = kg.Relation("people in {country} speak {language}.", [("Brazil", "Portuguese")])
print(harvester.harvest(language, given={"country": ["Austria", "Egypt", "Chile"]}, top=1))
