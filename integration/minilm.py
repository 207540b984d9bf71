"""all-MiniLM-L6-v2, as a reply to an OpenAI `/embeddings` request. Importing this downloads the model."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_MODEL = onnxruntime.InferenceSession(hf_hub_download(_REPOSITORY, "onnx/model.onnx"))
_TOKENIZER = Tokenizer.from_file(hf_hub_download(_REPOSITORY, "tokenizer.json"))
_TOKENIZER.truncation = _TOKENIZER.padding = None
_ENCODER = _TOKENIZER.compile()


def _embedding(text):
    *tokens, end = _ENCODER.encode(text).ids
    ids = np.array([[*tokens[:255], end]])  # cut as sentence-transformers cuts it
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = _MODEL.run(None, inputs)[0][0].mean(axis=0)
    return (mean / np.linalg.norm(mean)).tolist()


def embeddings(request):
    return 200, {"data": [{"index": at, "embedding": _embedding(text)} for at, text in enumerate(request["input"])]}
