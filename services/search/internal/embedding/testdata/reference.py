"""Runs the default model on Hugging Face's tokenizer and ONNX Runtime, on one thread.

    pip install -r requirements.txt
    python reference.py             # writes reference.jsonl: the tokens and vectors of the texts below
    python reference.py TEXT RUNS   # prints the CPU seconds that one run takes
"""

import json
import pathlib
import sys
import time

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

TEXTS = [
    "",
    "How do I delete a remote Git branch?",
    "pnpm install fails: ERR_PNPM_FETCH_401 GET https://example.com/@scope%2fpkg?x=1&y=$HOME `a|b` <c> ~^",
    "Où est le café? Ça coûte 5 € — «très» naïve, Straße, İstanbul, ΟΔΟΣ, Ёлка, e\u0301, ﬁ, Ｗide",
    "如何重置密码？パスワードをリセットする 비밀번호 재설정 \U00020000\uf900 مرحبا नमस्ते สวัสดี",
    "nul\x00led bell\x07 tab\tline\r\nfeed\x0bv\x0cf\x85n zero\u200bwidth soft\xadhyphen \ufffd\ue000 no\xa0break\u2028\u3000end",
    "pneumonoultramicroscopicsilicovolcanoconiosis " + "a" * 100 + " " + "b" * 101 + " " + "é" * 150 + " end",
    "it works 👍🏽 but👩‍💻not here",
    "The broker drops the connection after an hour, and the sensors do not reconnect. " * 40,
]

tokenizer = Tokenizer.from_file(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json"))
tokenizer.no_padding()
tokenizer.enable_truncation(256)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), options)


def embed(text: str) -> tuple[list[int], list[float]]:
    ids = numpy.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return ids[0].tolist(), (mean / numpy.linalg.norm(mean)).tolist()


def write_reference() -> None:
    with pathlib.Path(__file__).with_suffix(".jsonl").open("w") as out:
        for text in TEXTS:
            ids, vector = embed(text)
            print(json.dumps({"text": text, "ids": ids, "vector": [round(x, 6) for x in vector]}, separators=(",", ":")), file=out)


def cpu_seconds(text: str, runs: int) -> float:
    embed(text)
    start = time.process_time()
    for _ in range(runs):
        embed(text)
    return (time.process_time() - start) / runs


if len(sys.argv) > 1:
    print(cpu_seconds(sys.argv[1], int(sys.argv[2])))
else:
    write_reference()
