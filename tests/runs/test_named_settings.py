import pytest

from camebench_core.runs.named_settings import merged, settings_from_names


def settings(*paths, folder=""):
    return settings_from_names([path.split("/") for path in paths], folder)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bm25_k=10_seed3", {"system": "bm25", "k": 10, "seed": 3}),
        ("mem0/top_k-5/predictions", {"system": "mem0", "top_k": 5}),
        ("full_context_temp0.7_run_2", {"system": "full_context", "temp": 0.7, "run": 2}),
        ("system=full_context_model=gpt-4o_rerank=true", {"system": "full_context", "model": "gpt-4o", "rerank": True}),
        ("reader=qwen2.5-7b,top_k=20", {"reader": "qwen2.5-7b", "top_k": 20}),
        ("zep/Llama-3.1-8B-Instruct/results_20260105", {"system": "zep", "model": "Llama-3.1-8B-Instruct"}),
        ("claude-3-5-sonnet-20241022_top5", {"model": "claude-3-5-sonnet-20241022", "top_k": 5}),
        ("philosophy_gpt4o_zero-shot", {"system": "philosophy", "model": "gpt4o", "prompt": "zero-shot"}),
        ("s_rag.eval-results-gpt-4o-mini", {"system": "s_rag", "judge": "gpt-4o-mini"}),
        ("mem0_gpt-4o_20260105_120000", {"system": "mem0", "model": "gpt-4o"}),
        ("reader=kimi/kimi-k2", {"reader": "kimi", "model": "kimi-k2"}),
        ("week2_mem0", {}),
    ],
)
def test_a_name_states_its_settings(name, expected):
    assert settings(name) == [expected]


def test_what_stands_where_another_name_has_its_prompt_is_a_prompt():
    assert settings("bm25_cot", "dense_terse") == [
        {"system": "bm25", "prompt": "cot"},
        {"system": "dense", "prompt": "terse"},
    ]
    assert settings("bm25", "dense", folder="gpt-4o") == [
        {"model": "gpt-4o", "system": "bm25"},
        {"model": "gpt-4o", "system": "dense"},
    ]


def test_one_setting_has_one_name_and_the_recorded_value_wins():
    assert settings("k=10", "top_k-5") == [{"k": 10}, {"k": 5}]
    assert merged({"k": 5, "seed": 1, "model": "a"}, {"top_k": 8, "model": "b"}) == {
        "seed": 1,
        "top_k": 8,
        "model": "b",
    }
