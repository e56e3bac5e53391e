"""mem0's `add(infer=False)` into a local store, with a stand-in embedder. Arguments: LOGS FOLDER EVENTS.

It does another job: it stores each event for search, and induces nothing. Prints its events a second.
"""

import json
import os
import sys
import time
from itertools import islice
from pathlib import Path

logs, folder, count = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}

from mem0 import Memory  # noqa: E402
from mem0.embeddings.mock import MockEmbeddings  # noqa: E402

# mem0 builds these two clients at once, but never calls them here.
unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}}
vectors = {
    "provider": "qdrant",
    "config": {"path": f"{folder}/vectors", "embedding_model_dims": 10, "on_disk": True},
}
memory = Memory.from_config(
    {"llm": unused, "embedder": unused, "vector_store": vectors, "history_db_path": f"{folder}/history.db"}
)
memory.embedding_model = MockEmbeddings()

with min(logs.iterdir()).open() as file:
    events = [json.loads(line) for line in islice(file, count)]
started = time.perf_counter()
for event in events:
    memory.add(json.dumps(event["input_data"]), user_id=event["user"], infer=False)
print(len(events) / (time.perf_counter() - started))
