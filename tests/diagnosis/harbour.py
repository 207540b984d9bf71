"""A small conversation in LoCoMo's format, with a question for each way in which an answer can fail."""

import json

from tests.support.builders import benchmark_of, graded, jsonl

MARCH, APRIL, MAY = "1:00 pm on 10 March, 2021", "2:00 pm on 4 April, 2021", "3:00 pm on 20 May, 2021"
SESSIONS = {
    MARCH: [
        ("Orla", "I repainted the old ferry yesterday, in a bright teal."),
        ("Bram", "Nice! I have been practising the oboe every morning."),
        ("Orla", "Good for you."),
        ("Bram", "My sister opened a bakery in Tromsø. It sells cardamom buns."),
        ("Orla", "I rent a locker for my diving gear."),
        ("Bram", "Where do you keep it?"),
        ("Orla", "At Pier Nine, next to the lighthouse."),
    ],
    APRIL: [
        ("Orla", "I planted a quince by the shed, and I own 3 kites now."),
        ("Bram", "I took up the banjo too, at the folk club."),
        ("Orla", "Good for you."),
        ("Bram", "My list for the regatta:\n1. Mend the jib\n2. Borrow a compass\n\n- and pack sandwiches"),
        ("Orla", "We sailed around the island today."),
        ("Bram", "I planted rhubarb behind the greenhouse."),
    ],
    MAY: [
        ("Orla", "Do you still enter the chess ladder at the library?"),
        ("Bram", "Yes, I won yesterday!"),
        ("Orla", "I got a goat two weeks ago."),
        ("Bram", "My den has a hammock woven from blue rope."),
        ("Orla", "Another goat joined her today."),
    ],
}
ASKED = {
    "when": ("When did Orla repaint the ferry?", "9 March 2021", ["D1:1"]),
    "colour": ("What colour is Orla's ferry?", "teal", ["D1:1"]),
    "instruments": ("Which instruments does Bram play?", "oboe, banjo", ["D1:2", "D2:2"]),
    "planted": ("What did Orla plant by the shed?", "quince", ["D2:1"]),
    "kites": ("How many kites does Orla own?", "three", ["D2:1"]),
    "locker": ("Where is Orla's locker?", "Pier Nine", ["D1:5"]),
    "sailed": ("When did Orla sail around the island?", "4 April 2021", ["D2:5"]),
    "festival": ("Would Bram enjoy a folk festival?", "Likely yes", ["D1:2", "D2:2"]),
    "between": ("How many days passed between the repainting and the sailing?", "26 days", ["D1:1", "D2:5"]),
    "april": ("What did Orla plant in April 2021?", "quince", ["D2:1"]),
    "chess": ("When did Bram win the chess ladder?", "19 May 2021", ["D3:2"]),
    "goats": ("How many goats does Orla have?", "two", ["D3:3", "D3:5"]),
    "goat": ("When did Orla get her first goat?", "1 May 2021", ["D3:3"]),
    "month": ("In which month did Orla get a goat?", "May 2021", ["D3:3"]),
    "den": ("What is in Bram's den?", "a hammock woven from blue rope", ["D3:4"]),
}


def harbour():
    conversation = {}
    for number, (stamp, turns) in enumerate(SESSIONS.items(), 1):
        conversation[f"session_{number}_date_time"] = stamp
        conversation[f"session_{number}"] = [
            {"speaker": speaker, "dia_id": f"D{number}:{place}", "text": text}
            for place, (speaker, text) in enumerate(turns, 1)
        ]
    qa = [{"question": text, "answer": gold, "evidence": cited, "category": 4} for text, gold, cited in ASKED.values()]
    return benchmark_of(
        {"h.json": json.dumps([{"sample_id": "conv-1", "conversation": conversation, "qa": qa}]).encode()}
    )


def row(name, answer, notes=None, **more):
    context = {} if notes is None else {"memory_snippets": notes}
    return {"question": ASKED[name][0], "response": answer, "llm_score": 0, **context, **more}


def failure(*rows, store=()):
    """The first row's result."""
    files = {"run/answers.jsonl": jsonl(rows), **({"run/store.jsonl": jsonl(store)} if store else {})}
    return next(result for result in graded(files, harbour()).results if result.question.text == rows[0]["question"])
