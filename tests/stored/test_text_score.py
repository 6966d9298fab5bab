"""The score of a reply opens from its stored samples."""

import pickle

from doc_blocks import ROOT

from freecell import text


def test_scores_open_with_and_without_the_field_unreadable():
    for version, reply in [(3, "Solution: 1a"), (4, "No.")]:
        stored = (ROOT / f"tests/data/added-v{version}/text_score.pickle").read_bytes()
        score, again = pickle.loads(stored), text.score({"seed": 1, "rules": "freecell"}, reply)
        assert (score[:4], score.unreadable) == (again[:4], version == 4)
