"""Mem0 as a memory system. The manual shows this class as its example, so it is written as a user's would be."""

import os
import tempfile
from typing import Any

os.environ["MEM0_TELEMETRY"] = "False"  # read when mem0 is imported
import mem0


class Mem0:
    def __init__(self, model: str, embedding_model: str, dimensions: int) -> None:
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        key = os.environ.get("OPENAI_API_KEY") or "none"
        config = {
            "llm": {"config": {"model": model, "api_key": key}},
            "embedder": {"config": {"model": embedding_model, "api_key": key}},
            "vector_store": {"config": {"path": f"{self.folder.name}/vectors", "embedding_model_dims": dimensions}},
            "history_db_path": f"{self.folder.name}/history.db",
        }
        self.memory = mem0.Memory.from_config(config)

    def add(self, turns: list[Any]) -> None:
        self.user, time = {"user_id": turns[0].history_id}, str(turns[0].time or "")
        messages = [{"role": "user", "content": f"{time} {turn.role}: {turn.content}".strip()} for turn in turns]
        source = {"turn_id": turns[0].id} if len(turns) == 1 else {}  # Mem0 doesn't say which turn a note is on
        self.memory.add(messages, metadata={"time": time, **source}, **self.user)

    def search(self, question: Any, k: int) -> Any:
        return self.memory.search(question.content, top_k=k, filters=self.user)

    def notes(self) -> Any:
        return self.memory.get_all(filters=self.user, top_k=1_000_000)

    def close(self) -> None:
        self.memory.close()
        self.memory.vector_store.client.close()
        self.folder.cleanup()
