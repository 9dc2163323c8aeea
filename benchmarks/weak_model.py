"""Underwrite a room with no model, then with one on llama.cpp: python benchmarks/weak_model.py MODEL.gguf ROOM

It needs `llama-server` on PATH. It exits 1 if the model changed or lost a value that the rules had adopted.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import tieout

CONTEXT_TOKENS = 8192


@contextmanager
def llama_server(weights: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "-m", weights, "-c", str(CONTEXT_TOKENS), "-np", "1", "--seed", "1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.5)
            else:
                sys.exit(f"llama-server could not load {weights}.")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    weights, room = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home, llama_server(weights) as url:
        os.environ.pop("TIEOUT_MODEL", None)
        os.environ |= {"TIEOUT_HOME": home, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
        by_rules = tieout.underwrite(room)
        settings = tieout.ModelSettings(model="openai-chat:local", context_tokens=CONTEXT_TOKENS, calls_at_once=1)
        started = time.perf_counter()
        with_model = tieout.underwrite(room, model=settings)
        seconds = time.perf_counter() - started
    before, after = ({name: fact.value for name, fact in p.deal.items()} for p in (by_rules, with_model))
    changed = {name: (value, after.get(name)) for name, value in before.items() if after.get(name) != value}
    print(f"{seconds:.0f} s; {with_model.model and with_model.model.model_dump_json(indent=1)}")
    print(f"Ruling: {by_rules.decision.ruling}, then {with_model.decision.ruling}")
    print(f"Terms: {len(before)}. Changed or lost: {changed}. Added: {dict(after.items() - before.items())}")
    sys.exit(bool(changed))


if __name__ == "__main__":
    main()
