"""A model's reply, read from a chat completion in the forms that real servers give it."""

from dataclasses import dataclass, field
from typing import Any

from camebench_core.files.fields import Fields
from camebench_core.llm.request import Request
from camebench_core.model import estimate_tokens
from camebench_core.text.words import shorten

CUT_OFF = "the reply was cut off at the token limit"
_SMALLEST_CONTEXT = 32
_TEXT_PARTS = ("text", "output_text", None)


@dataclass(frozen=True)
class Reply:
    """What the model said, or in `error` why it said nothing usable."""

    text: str = ""
    error: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    """As the server counted them."""
    model: str = field(default="", compare=False)
    """What the server calls the model that answered."""


def read_completion(body: Any, request: Request) -> Reply:
    """A reply that was cut off has its text beside the error."""
    completion = Fields(body)
    choice = first_choice(completion)
    if not isinstance(choice.get("message"), dict):
        return Reply(error="the reply is not a chat completion")
    message, usage = Fields(choice.get("message")), Fields(completion.get("usage"))
    text, finish = _text(message.get("content")), choice.text("finish_reason")
    if refusal := message.text("refusal"):
        return Reply(error=f"the model refused: {shorten(refusal, 200)}")
    if finish == "content_filter":
        return Reply(error="the server's content filter withheld the reply")
    if fault := _truncation(request, usage):
        return Reply(error=fault)
    if finish == "length":
        return Reply(text, CUT_OFF)
    if not text.strip() and message.text("reasoning_content", "reasoning"):
        return Reply(
            error="the reply's content is empty, and all that the model wrote is in reasoning_content. "
            "Turn its thinking off, or check the server's reasoning parser"
        )
    return Reply(text, "", _count(usage, "prompt_tokens"), _count(usage, "completion_tokens"), completion.text("model"))


def first_choice(completion: Fields) -> Fields:
    choices = completion.get("choices")
    return Fields(choices[0] if isinstance(choices, list) and choices else None)


def _text(content: Any) -> str:
    """Of a list of parts, those that are text and not thinking."""
    if isinstance(content, list):
        parts = (part for part in content if not isinstance(part, dict) or part.get("type") in _TEXT_PARTS)
        return "".join(_text(part.get("text") if isinstance(part, dict) else part) for part in parts)
    return content if isinstance(content, str) else ""


def _count(usage: Fields, name: str) -> int | None:
    """Servers that don't count say 0."""
    value = usage.get(name)
    return value if type(value) is int and value > 0 else None


def _truncation(request: Request, usage: Fields) -> str:
    """Ollama cuts a prompt to its context length, and only `usage` shows it. No tokeniser makes two words one token."""
    sent = f"{request.system} {request.user}"
    read, expected = _count(usage, "prompt_tokens") or 0, max(len(sent.split()), estimate_tokens(len(sent)))
    cached = _count(Fields(usage.get("prompt_tokens_details")), "cached_tokens") or 0  # some count these apart
    is_a_limit = read > 500 and abs(read - 2 ** (read + 8).bit_length() // 2) <= 8
    least = expected if is_a_limit else max(0.75 * len(sent.split()), 0.5 * expected)
    if read < _SMALLEST_CONTEXT or read + cached >= least:
        return ""
    return (
        f"the server cut the prompt to its context length: it read only {read:,} tokens. "
        "Raise that length (in Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx), or lower the budget"
    )
