"""Who judges."""

from dataclasses import dataclass

from camebench_core.files.sources import fingerprint
from camebench_core.llm.endpoint import Endpoint
from camebench_core.scoring import Prompt

DEFAULT_MODEL = "gpt-4.1-mini"


@dataclass(frozen=True)
class Judge(Endpoint):
    """Stored as JSON with each run that it judged, so a new field needs a default."""

    variant: str = ""
    """Names another way of asking the same model. Its verdicts never mix with those of the usual way."""

    @property
    def id(self) -> str:
        return f"llm-{fingerprint((self.url, self.model))[:8]}"

    @property
    def label(self) -> str:
        return f"LLM judge {self.model} at {self.host}" + (f" ({self.variant})" if self.variant else "")

    def key_of(self, prompt: Prompt) -> str:
        """What the verdict on this request is stored under."""
        return self.digest(self.variant + prompt.system, prompt.user)

    def answer_key(self, answer_id: str) -> str:
        """What the verdict on this answer is stored under, however the answer was put to the judge."""
        return self.key_of(Prompt("", answer_id, None))
