"""The model that judges, its prompt, and the keys that its verdicts are stored under."""

from dataclasses import dataclass

from camebench_core.files.sources import StrPath, fingerprint
from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.template import Template
from camebench_core.scoring import Prompt

DEFAULT_MODEL = "gpt-4.1-mini"


@dataclass(frozen=True)
class Judge(Endpoint):
    """Stored as JSON with each run that it judged, so a new field needs a default."""

    variant: str = ""
    """Names another way of asking the same model. Its verdicts never mix with those of the usual way."""
    template: Template | None = None
    """The user's own prompt. It makes every answer right or wrong as a whole."""

    @property
    def id(self) -> str:
        return f"llm-{fingerprint((self.url, self.name + self._prompt))[:8]}"

    @property
    def label(self) -> str:
        prompt = f" with the prompt {self.template.name}" if self.template else ""
        return f"LLM judge {self.name} at {self.host}{prompt}" + (f" ({self.variant})" if self.variant else "")

    @property
    def _prompt(self) -> str:
        return self.template.text if self.template else ""

    def key_of(self, prompt: Prompt) -> str:
        """What the verdict on this request is stored under."""
        return self.digest(self.variant + self._prompt + prompt.system, prompt.user)

    def answer_key(self, answer_id: str) -> str:
        """What the verdict on this answer is stored under, however the answer was put to the judge."""
        return self.key_of(Prompt("", answer_id, None))


def judge_template(path: StrPath) -> Template:
    return Template.read(path, ("gold", "answer"), ("question",))
