"""Who judges."""

from camebench_core.files.sources import fingerprint
from camebench_core.llm.endpoint import Endpoint
from camebench_core.scoring import Prompt

DEFAULT_MODEL = "gpt-4.1-mini"


class Judge(Endpoint):
    @property
    def id(self) -> str:
        return f"llm-{fingerprint((self.url, self.model))[:8]}"

    @property
    def label(self) -> str:
        return f"LLM judge {self.model} at {self.host}"

    def key_of(self, prompt: Prompt) -> str:
        return self.digest(prompt.system, prompt.user)
