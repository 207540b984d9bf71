"""The invented results of `wild`, as many different teams would write them. All have one true figure."""

# ruff: noqa: E501

import csv
import io
import json

from tests.support import wild
from tests.support.builders import jsonl
from tests.support.wild import grouped, listed, mean, outcomes

ACCURACY, CORRECT, COUNT = mean(lambda o: o.right), sum(listed(lambda o: o.right)), len(outcomes())


def base(o):
    return {"question": o.question, "gold": o.gold, "prediction": o.answer, "category": o.category}


def judged(more):
    return listed(lambda o: base(o) | more(o))


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def votes(o):
    return [o.right, o.right, o.right if o.index % 3 else not o.right]


# fmt: off
LOCOMO_SHAPES = {
    "groups that count backwards": grouped(lambda o: {
        "question": o.question, "answer": o.gold, "response": o.answer, "category": str(o.category),
        "evidence": [o.turn], "adversarial_answer": "", "bleu_score": 0.1, "f1_score": o.f1, "llm_score": int(o.right),
    }, lambda o: str(2 - o.position)),
    "groups by category": grouped(lambda o: {
        "question": o.question, "locomo_answer": o.gold, "model_answer": o.answer, "category": o.category,
        "conversation_memories": "\n".join(o.notes), "llm_score": int(o.right),
    }, lambda o: str(o.category)),
    "votes and nested metrics": grouped(lambda o: {
        "question": o.question, "answer": o.answer, "golden_answer": o.gold, "category": o.category,
        "llm_judgments": {f"judgment_{n}": vote for n, vote in enumerate(votes(o), 1)},
        "nlp_metrics": {"lexical": {"f1": o.f1, "rouge1_f": 0.2}, "semantic": {"bert_f1": 0.8}, "context_tokens": 900},
        "response_duration_ms": 800.5, "search_duration_ms": 90.1, "total_duration_ms": 890.6,
    }, lambda o: f"locomo_exp_user_{o.position}"),
    "rows inside each item's metrics": {"overall_accuracy": 100 * ACCURACY, "total_correct": CORRECT, "item_results": [
        {"item_id": name, "num_sessions": 4, "metrics": {"accuracy": 1.5, "correct": 2, "detailed_results": rows}}
        for name, rows in grouped(lambda o: {
            "question": o.question, "correct_answer": o.gold, "predicted_answer": o.answer, "reasoning": "Note 2 says.",
            "category": o.category, "retrieved_memories": [{"id": "f3", "text": note} for note in o.notes],
            "is_correct": o.right, "correctness_reasoning": "It matches the gold answer.", "is_invalid": False,
        }, lambda o: o.conversation).items()
    ]},
    "camelCase with retrieval metrics": {"provider": "p", "summary": {"correctCount": CORRECT, "accuracy": ACCURACY},
        "evaluations": listed(lambda o: {
            "questionId": f"{o.conversation}-q{o.index}", "questionType": wild.CATEGORIES[5 - o.category],
            "question": o.question, "score": int(o.right), "label": "correct" if o.right else "incorrect",
            "explanation": "The response was compared.", "hypothesis": o.answer, "groundTruth": o.gold,
            "searchResults": o.memories, "retrievalMetrics": {"hitAtK": int(o.found), "f1AtK": 0.2, "mrr": 1},
    })},
    "a checkpoint of phases": {"runId": "r", "status": "completed", "questions": {
        f"{o.conversation}-q{o.index}": {"question": o.question, "groundTruth": o.gold, "phases": {
            "search": {"status": "completed", "results": o.memories},
            "answer": {"status": "completed", "hypothesis": o.answer},
            "evaluate": {"status": "completed", "label": o.label.lower(), "score": int(o.right)},
        }} for o in outcomes()
    }},
    "a judge among the metrics": [{"sample_id": name, "results": rows} for name, rows in grouped(lambda o: {
        "question": o.question, "prediction": o.answer, "reference": o.gold, "category": o.category,
        "retrieved_count": 60, "speaker_distribution": {"Orla": 1, "Bram": 0},
        "metrics": {"judge_correct": float(o.right), "judge_response": json.dumps({"label": o.label})},
    }, lambda o: o.conversation).items()],
    "standard and generated answers": {"args": {"chat_deployment": "m"}, "sample_results": [
        {"sample_id": int(name), "success": True, "question_results": rows} for name, rows in grouped(lambda o: {
            "qa_index": o.index, "question": o.question, "generated_answer": o.answer, "standard_answer": o.gold,
            "is_correct": o.right, "retrieved_content": "\n".join(o.notes), "explanation": "Both name one thing.",
        }).items()
    ]},
    "one cutoff": {"metrics_by_cutoff": {"top_200": {"overall": {"accuracy": 5}}}, "evaluations": listed(lambda o: {
        "question_id": f"conv{o.position}_q{o.index}", "conversation_idx": o.position, "question": o.question,
        "ground_truth_answer": o.gold, "evidence": [o.turn], "retrieval": {"search_query": o.question, "search_results": o.memories},
        "cutoff_results": {"top_200": {"judgment": o.label, "score": float(o.right), "generated_answer": o.answer}},
    })},
    "correctness among scored metrics": listed(lambda o: {
        "question": o.question, "answer": o.answer, "golden_answer": o.gold,
        "metrics": {"correctness": {"score": int(o.right), "reason": "So."}, "EM": {"score": 0}, "f1": {"score": o.f1}},
    }),
    "a summary line first and last": jsonl([
        {"type": "meta", "model": "m", "top_k": 5}, *judged(lambda o: {"type": "row", "correct": o.right}),
        {"type": "summary", "correct": CORRECT, "total": COUNT, "accuracy": ACCURACY},
    ]),
    "failures listed again, shortened": {"results": judged(lambda o: {"correct": o.right}), "failures": [
        {"question": o.question, "prediction": o.answer[:9]} for o in outcomes() if not o.right
    ]},
    "failures first, and listed again": {
        "wrong": [row for row in judged(lambda o: {"correct": o.right}) if not row["correct"]],
        "by_conversation": grouped(lambda o: base(o) | {"correct": o.right}),
        "by_category": grouped(lambda o: base(o) | {"correct": o.right}, lambda o: wild.CATEGORIES[o.category]),
    },
    "filed under their verdicts": grouped(base, lambda o: "correct" if o.right else "incorrect"),
    "answers and verdicts in two lists": {
        "answers": listed(base), "grades": listed(lambda o: {"question": o.question, "grade": o.label}),
    },
    "the benchmark with results added": [
        record | {"qa": [row | {"m_prediction": o.answer, "m_f1": o.f1, "m_judge": int(o.right)}
                         for row, o in zip(record["qa"], outcomes()[12 * at :], strict=False)]}
        for at, record in enumerate(wild.locomo_records())
    ],
    "a question, an output and a grade as objects": listed(lambda o: {
        "qa": {"question": o.question, "answer": o.gold, "category": o.category},
        "result": {"response": o.answer, "success": True}, "grading": {"grade": "CORRECT" if o.right else "NOT_ATTEMPTED"},
    }),
    "keyed by the question": {o.question: {"answer": o.answer, "gold": o.gold, "pass": o.right} for o in outcomes()},
    "a data frame by columns": {
        name: {str(at): row[name] for at, row in enumerate(judged(lambda o: {"correct": o.right}))}
        for name in ("question", "gold", "prediction", "correct")
    },
    "parallel lists": {
        "accuracy": ACCURACY, "questions": listed(lambda o: o.question), "references": listed(lambda o: o.gold),
        "predictions": listed(lambda o: o.answer), "scores": listed(lambda o: int(o.right)),
    },
    "votes in columns of a CSV": as_csv(judged(lambda o: {f"judge_{n}": vote for n, vote in enumerate(votes(o), 1)})),
    "votes as a Python list in a CSV": as_csv(judged(lambda o: {"judge_votes": votes(o), "memories": o.memories})),
    "a spreadsheet with a total": as_csv([
        *listed(lambda o: {"Question": o.question, "Expected Answer": o.gold, "Model Answer": o.answer, "Result": o.label}),
        {"Question": "Total", "Result": CORRECT},
    ], ";"),
    "votes with reasons": judged(lambda o: {"judgments": [{"label": "yes" if v else "no", "reason": "So."} for v in votes(o)]}),
    "a vote for each judge": judged(lambda o: {"judges": dict(zip(("alpha", "beta", "gamma"), votes(o), strict=True))}),
    "only the judge's reply": judged(lambda o: {"judge_response": f"The answer was compared with the gold.\n{o.label}"}),
    "a reply that opens with its verdict": judged(lambda o: {"eval": "Yes, it is." if o.right else "No. It differs."}),
    "a fenced reply": judged(lambda o: {"judge_output": f'```json\n{{"label": "{o.label}"}}\n```'}),
    "two lists, of right and wrong answers": grouped(base, lambda o: "correct_answers" if o.right else "wrong_answers"),
    "letters under a scorer's name": judged(lambda o: {"scores": {"model_graded_qa": {"value": "C" if o.right else "I"}}}),
    "percent": judged(lambda o: {"llm_judge_score": 100 * o.right, "f1": 100 * o.f1}),
    "a flag for wrong answers": judged(lambda o: {"is_wrong": not o.right}),
    "a model among the scores": judged(lambda o: {"scores": {"f1": o.f1, "bleu": 0.1, "llm": int(o.right)}}),
    "a judge's fraction and the verdict made of it": judged(lambda o: {"judge_score": 0.8 if o.right else 0.2, "correct": o.right}),
    "the benchmark's question as an object": listed(lambda o: {
        "question": {"question": o.question, "answer": o.gold}, "answer": o.answer, "score": int(o.right),
    }),
    "ticks": judged(lambda o: {"status": "✅" if o.right else "❌"}),
    "pass and fail as a status": judged(lambda o: {"status": "PASS" if o.right else "FAIL"}),
    "j": judged(lambda o: {"F1": o.f1, "B1": 0.1, "J": int(o.right)}),
    "a model's name on the verdict": judged(lambda o: {"gpt-4o-mini_score": int(o.right), "token_f1": o.f1}),
    "is_correct beside a token F1": judged(lambda o: {"is_correct": o.right, "f1": o.f1, "precision": 1, "recall": o.f1}),
    "flags that are no verdicts": judged(lambda o: {
        "success": True, "exact_match": int(o.answer == o.gold), "is_temporal": o.category == 2, "retrieval_hit": o.found,
        "evidence_recall": int(o.found), "abstained": False, "top_score": 0.5 + o.f1 / 9, "label": int(o.right),
    }),
    "an instruction after the question": judged(lambda o: {"question": f"{o.question} Use the date.", "correct": o.right}),
    "a date before the question": judged(lambda o: {"question": f"[1 May 2021] Question: {o.question}", "correct": o.right}),
    "a fixed typo": judged(lambda o: {"question": o.question.replace("d Bram mend", "d Bram mended"), "correct": o.right}),
    "ids that count, and no text": listed(lambda o: {
        "id": f"locomo_{o.position}_qa{o.index}", "gold": o.gold, "pred": o.answer, "judge": o.label,
    }),
    "ids that repeat between conversations": grouped(
        lambda o: base(o) | {"question_id": o.index, "correct": o.right}, lambda o: wild.PEOPLE[o.conversation]),
    "flags of the judge's own": judged(lambda o: {
        "judged": True, "judge_ok": True, "judge_temperature": 0, "judge_agreement": 1, "correct": o.right,
    }),
    "a judge for what didn't match": judged(lambda o: {
        "llm_judge": None if o.answer == o.gold else o.right, "correct": o.right,
    }),
    "the questions beside the results": {
        "query_rewrite": "Rewrite it as a search.", "examples": [{"question": "Who is it?", "answer": "Ann"}],
        "dataset": [*listed(lambda o: {"question": o.question, "answer": o.gold}), *[{"question": "Why not?"}] * 9],
        "results": judged(lambda o: {"correct": o.right}),
    },
    "verdicts beside flags about the answer": listed(lambda o: {
        "speaker_a": "Orla", "question": o.question, "answer": o.gold, "answer_source": "memory", "correct": o.right,
        "has_answer": int(o.found), "generated_keywords": f"{o.gold} spring", "expected": o.gold,
    }),
    "a row number as the id": [row | {"id": at} for at, row in enumerate(judged(lambda o: {"llm_judge": o.right}))],
}
LONGMEMEVAL_SHAPES = {
    "its own evaluation": jsonl(listed(lambda o: {
        "question_id": o.id, "hypothesis": o.answer, "autoeval_label": {"model": "m", "label": o.right},
    })),
    "a user for each question": {f"lme_user_{at}": {
        "user_id": f"lme_user_{at}", "category": o.type, "question": o.question, "answer": o.answer,
        "golden_answer": o.gold, "llm_judgments": {"judgment_1": o.right}, "search_context": "\n".join(o.notes),
        "answer_evidences": [f"user: I got a {o.gold}."],
    } for at, o in enumerate(outcomes())},
    "an item with one row": {"item_results": listed(lambda o: {"item_id": o.id, "metrics": {
        "accuracy": 100.0 * o.right, "correct": int(o.right), "detailed_results": [{
            "question": o.question, "correct_answer": o.gold, "predicted_answer": o.answer, "is_correct": o.right,
    }]}})},
    "an executed query": {"summary": {"total_questions": COUNT, "passed": CORRECT}, "detailed_results": listed(lambda o: {
        "question_id": o.id, "question_type": o.type, "question": o.question, "expected_answer": o.gold,
        "passed": o.right, "sessions_created": [{"name": "s1", "message_count": 2}], "query_executed": {
            "question": o.question, "expected_answer": o.gold, "actual_response": o.answer,
            "judgment": {"passed": o.right, "reasoning": "So."},
    }})},
    "whole items with results": jsonl(listed(lambda o: wild.longmemeval_item(o) | {"agent_reply": o.answer, "judge": o.label})),
    "verdicts under their ids": {o.id: {"correct": o.right, "type": o.type} for o in outcomes()},
    "a bare verdict under each id": {"accuracy": ACCURACY, "correct": {o.id: o.right for o in outcomes()}},
    "by type": {"model": "m", "by_type": {name: {"accuracy": 0.1, "details": rows} for name, rows in grouped(
        lambda o: {"qid": o.id, "gt": o.gold, "hyp": o.answer, "acc": int(o.right)}, lambda o: o.type).items()
    }},
    "a grade of the context beside the answer's": listed(lambda o: {
        "test_id": o.id, "query": o.question, "golden_answer": o.gold, "hypothesis": o.answer, "grade": o.right,
        "context": "\n".join(o.notes), "completeness_grade": "COMPLETE" if o.found else "PARTIAL", "context_correct": o.found,
    }),
}
# fmt: on
