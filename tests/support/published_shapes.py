"""The invented results of `wild`, in shapes modelled on the scripts of memory systems. Each has its true figure."""

# ruff: noqa: E501

import json
from statistics import fmean, pstdev

from tests.support import wild
from tests.support.builders import jsonl
from tests.support.wild import grouped, listed, mean


# fmt: off
def shapes():
    everyone = wild.outcomes()
    accuracy, f1, count, correct = mean(lambda o: o.right), mean(lambda o: o.f1), len(everyone), sum(listed(lambda o: o.right))
    by_type = {name: {"accuracy": fmean(own), "correct": sum(own), "total": len(own)} for name, own in grouped(lambda o: o.right, lambda o: wild.CATEGORIES[o.category]).items()}
    exact = mean(lambda o: o.answer == o.gold)
    trap = [{"question": f"Why did nobody sell the {thing}?", "category": 5, "gold": "", "prediction": "They did.", "correct": False} for thing in wild.THINGS]

    def base(o):
        return {"question": o.question, "gold": o.gold, "prediction": o.answer, "category": o.category}

    def lexical(o):
        return {"exact_match": int(o.answer == o.gold), "f1": o.f1, "rouge1_f": o.f1 * 0.9, "rougeL_f": o.f1 * 0.8, "bleu1": o.f1 / 2, "bleu4": o.f1 / 9, "bert_precision": 0.9, "bert_recall": 0.8, "bert_f1": 0.8 + o.f1 / 9, "meteor": o.f1 / 3, "sbert_similarity": 0.5 + o.f1 / 3}

    def stats(values):
        return {"mean": fmean(values), "std": pstdev(values), "median": 0.3, "min": 0, "max": 1, "count": count}

    return {
        "both speakers' memories and graphs": (accuracy, grouped(lambda o: {
            "question": o.question, "answer": o.gold, "category": o.category, "evidence": [o.turn], "response": o.answer, "adversarial_answer": "",
            "speaker_1_memories": o.memories, "speaker_2_memories": [], "num_speaker_1_memories": 3, "speaker_1_memory_time": 0.4,
            "speaker_1_graph_memories": None, "response_time": 0.9, "bleu_score": o.f1 / 2, "f1_score": o.f1, "llm_score": int(o.right)})),
        "a judge's labels alone": (accuracy, grouped(lambda o: {"question": o.question, "gt_answer": o.gold, "response": o.answer, "category": o.category, "llm_label": int(o.right)})),
        "grades with the context's completeness": (accuracy, {"run_id": "r1", "metrics": {"accuracy": accuracy, "correct_count": correct, "total_count": count, "completeness_complete_rate": 0.8, "accuracy_with_complete_context": 0.93, "retrieval_duration_stats": {"median": 0.2}, "by_category": [{"category": name, **own} for name, own in by_type.items()]},
            "results": listed(lambda o: {"user_id": f"locomo_user_{o.position}", "test_id": f"locomo_user_{o.position}_qa_{o.index}", "category": str(o.category), "difficulty": "medium", "query": o.question, "golden_answer": o.gold, "hypothesis": o.answer, "context": "\n".join(o.notes), "context_tokens": 900, "context_chars": 4000, "grade": o.right, "grade_reasoning": "Correct, it matches." if o.index % 2 else "It was compared.", "completeness_grade": "COMPLETE" if o.found else "INSUFFICIENT", "completeness_reasoning": "So.", "total_duration": 1.2})}),
        "a judged file with three runs of the judge": (accuracy, grouped(lambda o: {
            "question": o.question, "answer": o.answer, "golden_answer": o.gold, "category": o.category, "llm_judgments": {f"judgment_{n}": o.right for n in (1, 2, 3)},
            "nlp_metrics": {"context_tokens": 1200, "lexical": lexical(o), "semantic": {"bert_f1": 0.8, "similarity": 0.4}}, "total_duration_ms": 900.2}, lambda o: f"locomo_exp_user_{o.position}")),
        "aggregates and individual results": (f1, {"model": "m", "dataset": "data/locomo10.json", "total_questions": count, "category_distribution": {"1": 9, "2": 9},
            "aggregate_metrics": {part: {name: stats(listed(lambda o, name=name, scale=scale: lexical(o)[name] * scale)) for name in ("exact_match", "f1", "bleu1", "meteor")} for part, scale in (("overall", 1), ("category_1", 0.5))},
            "individual_results": listed(lambda o: {"sample_id": o.position, "question": o.question, "prediction": o.answer, "reference": o.gold, "category": o.category, "metrics": lexical(o)})}),
        "a summary with a judge among many metrics": (accuracy, {"summary": {"num_samples": 10, "num_questions": count, "avg_retrieval_time": 0.2}, "aggregated_metrics": {"overall": {"f1": stats(listed(lambda o: o.f1)), "llm_judge_score": stats(listed(lambda o: float(o.right)))}},
            "detailed_results": listed(lambda o: {"question": o.question, "answer": o.answer, "reference": o.gold, "category": o.category, "retrieval_time": 0.1, "num_retrieved": 8, "metrics": lexical(o) | {"llm_judge_score": float(o.right), "llm_reasoning": "So."}})}),
        "a file for each conversation": (accuracy, {f"out/sample_{name}.json": json.dumps({"sample_id": name, "token_stats": {"total_tokens": 90}, "accuracy": fmean(row["metrics"]["judge_correct"] for row in rows), "results": rows}).encode() for name, rows in grouped(lambda o: base(o) | {"metrics": {"judge_correct": float(o.right), "judge_response": o.label}, "token_usage": {"prompt_tokens": 900}}, lambda o: o.conversation).items()}),
        "a result for each question of a long history": (fmean(o.right for o in everyone[:500]), {f"out/result_{o.id}.json": json.dumps({"question_id": o.id, "results": [{"add_input_prompt": ["Store this."], "api_call_nums": 2}], "construction_time": 40.5, "generated_answer": o.answer, "ground_truth": o.gold, "correct": int(o.right)}).encode() for o in everyone[:500]}),
        "answers with formatted context, judged in another file": (accuracy, {
            "out/answer_results.json": json.dumps(listed(lambda o: {"question_id": f"locomo_{o.position}_qa{o.index}", "question": o.question, "answer": o.answer, "golden_answer": o.gold, "category": str(o.category), "conversation_id": f"locomo_{o.position}", "formatted_context": "\n".join(o.notes), "metadata": {}})).encode(),
            "out/eval_results.json": json.dumps({"total_questions": count, "correct": correct, "accuracy": accuracy, "detailed_results": grouped(lambda o: {"question_id": f"locomo_{o.position}_qa{o.index}", "question": o.question, "golden_answer": o.gold, "generated_answer": o.answer, "llm_judgments": {"judgment_1": o.right}, "category": str(o.category)}, lambda o: f"locomo_exp_user_{o.position}")}).encode()}),
        "original and system answers": (f1, listed(lambda o: {"sample_id": o.conversation, "speaker_a": "Orla", "speaker_b": "Bram", "question": o.question, "system_answer": o.answer, "original_answer": o.gold, "category": o.category, "evidence": [o.turn], "timestamp": "2031-01-01 10:00:00", "f1": o.f1})),
        "an evaluation with a label and a model": (accuracy, jsonl(listed(lambda o: {"question_id": o.id, "question": o.question, "answer": o.gold, "hypothesis": o.answer, "question_type": o.type, "is_abstention": False, "retrieved_session_ids": [f"answer_{o.id}_1"], "answer_session_ids": [f"answer_{o.id}_1"], "recall@5": float(o.found), "label": o.right, "judge_model": "m"}))),
        "a judge's yes and the mean of types": (accuracy, {"overall_accuracy": round(100 * accuracy, 2), "task_averaged_accuracy": 61.11, "abstention_accuracy": 70.0, "per_type": by_type, "results": listed(lambda o: {"question_id": o.id, "question_type": o.type, "question": o.question, "expected": o.gold, "actual": o.answer, "judge_response": "yes" if o.right else "no", "is_correct": o.right})}),
        "adversarial rows that the total leaves out": (accuracy, {"overall": {"accuracy": accuracy}, "rows": [*listed(lambda o: base(o) | {"correct": o.right}), *trap]}),
        "a spreadsheet of results": (accuracy, ("sample_id,question,answer,category,response,time_cost,token_usage,result,reasoning\n" + "".join(",".join(json.dumps(str(cell).replace('"', "").replace("\n", " ")) for cell in (o.conversation, o.question, o.gold, o.category, o.answer, 2.5, "{'prompt_tokens': 5}", o.label, "It was compared.")) + "\n" for o in everyone)).encode()),
        "a substring match beside the judge": (accuracy, listed(lambda o: base(o) | {"substring_exact_match": o.gold in o.answer, "contains_answer": o.gold in o.answer, "f1": o.f1, "llm_judge_label": o.label, "llm_judge_reason": "No, it differs." if o.index % 5 == 0 else "So."})),
        "averaged metrics in percent": (f1, {"agent_config": {"model": "m"}, "averaged_metrics": {"exact_match": 100 * exact, "f1": 100 * f1, "substring_exact_match": 55.5}, "data": listed(lambda o: {"output": o.answer, "input_len": 900, "parsed_output": o.answer, "exact_match": o.answer == o.gold, "f1": o.f1, "substring_exact_match": o.gold in o.answer, "answer": [o.gold], "query": o.question, "query_id": o.index})}),
        "a score and a flag for hallucination": (accuracy, listed(lambda o: base(o) | {"judge": {"correct": o.right, "hallucination": not o.right and o.found, "confidence": 0.9, "abstained": False}})),
        "only a flag for a mismatch": (accuracy, listed(lambda o: base(o) | {"judge_mismatch": not o.right})),
        "correct, hallucination or omission": (accuracy, {"overall_score": {"question_answering": {"correct_qa_ratio(all)": accuracy}}, "question_answering_records": listed(lambda o: {"question": o.question, "answer": o.gold, "system_response": o.answer, "context": "\n".join(o.notes), "result_type": "Correct" if o.right else "Omission" if o.found else "Hallucination", "question_type": "Basic Fact Recall"})}),
        "letters of a multiple choice": (accuracy, listed(lambda o: {"question_id": o.id, "question": o.question, "correct_answer": "(a)", "predicted_answer": "(a)" if o.right else "(c)", "model_response": f"I choose {'(a)' if o.right else '(c)'}.", "score": o.right, "distance_to_ref_in_tokens": 90})),
        "a score out of five and its verdict": (accuracy, listed(lambda o: base(o) | {"judge_score": 4 + o.index % 2 if o.right else 1 + o.index % 3, "passed": o.right})),
        "grades A, B and C": (accuracy, listed(lambda o: base(o) | {"grade_letter": "A" if o.right else "B" if o.found else "C"})),
        "retrieval's figures beside the judge's": (accuracy, {"metrics": {"qa_accuracy": accuracy, "recall_at_5": 0.5, "mrr": 0.4}, "items": listed(lambda o: base(o) | {"retrieved_dia_ids": o.retrieved, "evidence": [o.turn], "evidence_hit": o.found, "recall": float(o.found), "precision": o.found / 2, "mrr": o.found / 2, "answer_correct": o.right, "answer_f1": o.f1, "answer_in_context": o.found})}),
        "rows that failed, counted as wrong": (mean(lambda o: o.right and o.index != 3), {"accuracy": mean(lambda o: o.right and o.index != 3), "results": listed(lambda o: base(o) | ({"judge": None} if o.index == 3 else {"judge": o.label}))}),
        "an answer and a verdict inside each phase": (accuracy, {"meta": {"version": 3}, "conversations": [{"id": name, "ingest": {"turns": 400, "seconds": 80}, "qa": rows} for name, rows in grouped(lambda o: {"q": o.question, "gold": o.gold, "cat": o.category, "recall": {"k": 10, "hit": o.found, "texts": list(o.notes)}, "gen": {"text": o.answer, "ms": 900}, "judge": {"verdict": o.label.lower(), "ms": 400}}, lambda o: o.conversation).items()]}),
        "three seeds in one file": ((2 * accuracy + mean(lambda o: o.right or o.found)) / 3, [base(o) | {"seed": seed, "correct": o.right or (seed == 2 and o.found)} for seed in (0, 1, 2) for o in everyone]),
        "a resumed log": (accuracy, jsonl([*({"question_id": o.id, "question": o.question, "gold": o.gold, "prediction": "", "error": "Timeout", "correct": False, "attempt": 1} for o in everyone[::3]), *listed(lambda o: {"question_id": o.id, "question": o.question, "gold": o.gold, "prediction": o.answer, "error": None, "correct": o.right, "attempt": 2})])),
        "a first verdict and a second opinion": ("ask", listed(lambda o: base(o) | {"judge_gpt4o": o.right, "judge_claude": o.right and o.found})),
        "rows in wrappers, some with no question mark": (accuracy, jsonl(listed(lambda o: {"result": {"sample": {"input": o.question.rstrip("?" * (o.index == 3)), "ground_truth": o.gold}, "submission": o.answer, "grade": {"score": float(o.right)}}}))),
        "a threshold on the F1 that it states": ("ask", {"overall_f1": f1, "results": listed(lambda o: base(o) | {"f1": o.f1, "correct": o.f1 > 0.5})}),
        "questions worded alike, with ids of their own": (accuracy, listed(lambda o: {"qa_id": o.id, "question": "What next?", "gold": "B", "prediction": "B" if o.right else "A", "correct": o.right})),
        "a flag on a few rows beside the judge": (mean(lambda o: 0.9 if o.right else 0.1), listed(lambda o: base(o) | {"judge_score": 90 if o.right else 10} | ({"correct": True} if o.index == 3 else {}))),
        "marks of 0, 1 and seldom 2": ("ask", listed(lambda o: base(o) | {"score": o.right * (1 + (o.index == 4))})),
        "two cutoffs": ("ask", {"evaluations": listed(lambda o: {"question": o.question, "ground_truth_answer": o.gold, "cutoff_results": {f"top_{k}": {"judgment": "CORRECT" if right else "WRONG", "score": float(right), "generated_answer": f"{o.answer} ({k})"} for k, right in ((10, o.right and o.found), (50, o.right))}})}),
        "only the failures, beside the summary": ("ask", {"accuracy": accuracy, "total": count, "failures": [base(o) | {"correct": False} for o in everyone if not o.right]}),
    }
# fmt: on
