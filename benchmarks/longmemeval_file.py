"""Writes a synthetic file with the shape and size of LongMemEval's 500-question set.

Usage: python -m benchmarks.longmemeval_file OUT.json
"""

import json
import sys
from pathlib import Path
from random import Random

from camebench_core.demo import travel_words
from camebench_core.demo.script import Prose

_QUESTIONS, _SESSIONS, _TURNS = 500, 49, 10


def write(path: Path) -> None:
    random = Random(0)
    prose = Prose(random, travel_words.PHRASES)
    # A curly quote in every text is the worst case for memory: it doubles the size of a Python string.
    paragraphs = [prose.paragraph(travel_words.COLOUR, 5) + " That’s all." for _ in range(2000)]
    with path.open("w", encoding="utf-8") as file:
        for number in range(_QUESTIONS):
            sessions: list[list[dict[str, object]]] = [
                [
                    {
                        "role": "assistant" if turn % 2 else "user",
                        "content": f"({number}.{session}.{turn}) "
                        + " ".join(random.choices(paragraphs, k=4 if turn % 2 else 1))[: 1880 if turn % 2 else 220],
                    }
                    for turn in range(_TURNS)
                ]
                for session in range(_SESSIONS)
            ]
            random.choice(sessions)[0]["has_answer"] = True
            item = {
                "question_id": f"{random.getrandbits(32):08x}",
                "question_type": random.choice(("multi-session", "knowledge-update", "temporal-reasoning")),
                "question": f"What did I say about the {prose['feature']} near the {prose['landmark']}?",
                "answer": prose["mood"],
                "question_date": "2031/03/01 (Sat) 09:00",
                "haystack_session_ids": [f"s{session}" for session in range(_SESSIONS)],
                "haystack_dates": [
                    f"2031/{1 + day // 28:02}/{1 + day % 28:02} (Mon) 09:00" for day in range(_SESSIONS)
                ],
                "haystack_sessions": sessions,
            }
            file.write(("," if number else "[") + json.dumps(item, indent=4))
        file.write("]")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
