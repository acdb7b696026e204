"""Compares the WDL grammar with miniwdl, and fails on a difference that has no known cause.

usage: compare.py TREEWRIGHT GRAMMAR_FOLDER PATH...
"""

import sys
from collections import Counter
from pathlib import Path

import readings
from differences import cause
from documents import VERSIONS, Document, find, in_other_versions, without_a_token

BATCH = 500
DELETIONS = 10
# miniwdl is slow on long documents.
LONGEST_TO_BREAK = 5000
UNKNOWN = "DIFFERENT, with no known cause"


def compare(title: str, treewright: str, grammar: Path, documents: list[Document]) -> tuple[list[Document], int]:
    """Returns the documents that both accept, and the number of differences without a known cause."""
    accepted = []
    outcomes: Counter[str] = Counter()
    for start in range(0, len(documents), BATCH):
        batch = documents[start : start + BATCH]
        for document, ours in zip(batch, readings.ours(treewright, grammar, batch), strict=True):
            theirs = readings.miniwdls(document, document.version)
            if not ours.agrees_with(theirs):
                outcome = cause(document, ours, theirs) or UNKNOWN
            elif ours.error is None:
                outcome = f"both accept, in {document.version}"
                accepted.append(document)
            else:
                outcome = "both refuse"
            outcomes[outcome] += 1
            if outcome == UNKNOWN:
                print(f"{document.name}: {describe(document, ours, theirs)}")
    print(f"{title}: {len(documents)}")
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:7}  {outcome}")
    return accepted, outcomes[UNKNOWN]


def describe(document: Document, ours: readings.Reading, theirs: readings.Reading) -> str:
    if ours.error is not None:
        what, place = "only we refuse", ours.error
    elif theirs.error is not None:
        what, place = "only miniwdl refuses", theirs.error
    else:
        role, place = min(ours.names ^ theirs.names)
        what = f"only one finds a {role}"
    text = document.text.encode()
    return f"{what} at byte {place}, between {text[:place][-40:]!r} and {text[place:][:40]!r}"


def main() -> int:
    treewright, grammar, *paths = sys.argv[1:]
    arguments = (treewright, Path(grammar).resolve())
    by_text = {document.text: document for path in paths for document in find(Path(path))}
    documents = [document for document in by_text.values() if document.version in [*VERSIONS, "development"]]
    accepted, unknown = compare("Documents", *arguments, documents)
    moved = [other for document in accepted for other in in_other_versions(document)]
    unknown += compare("The same under other versions", *arguments, moved)[1]
    short = [document for document in accepted if len(document.text) <= LONGEST_TO_BREAK]
    broken = [other for document in short for other in without_a_token(document, DELETIONS)]
    unknown += compare("The same without one token", *arguments, broken)[1]
    return 1 if unknown or not accepted else 0


if __name__ == "__main__":
    sys.exit(main())
