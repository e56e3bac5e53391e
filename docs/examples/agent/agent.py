"""An agent that retrieves, answers and logs, and learns a habit. It needs no key or server."""

import re
import shutil
import tempfile
from pathlib import Path

from factfold import FactStore, MemoryWriter

USER = "alice@example.com"
REQUESTS = [
    "I live in Lisbon. Export the sales report as csv.",
    "Export the churn numbers as csv, please.",
    "Export the refunds as csv.",
    "Export the Q3 numbers.",
]


def reply(memory: str, request: str) -> list[dict[str, object]]:
    """Stands in for a model and its tool. The messages have the shape of Anthropic's SDK."""
    chosen = re.findall(r"as (csv|pdf)", request) or re.findall(r"- export_format: (\w+)", memory)
    call = {"type": "tool_use", "id": "call-1", "name": "export", "input": {"format": chosen[0]}}
    return [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "call-1", "content": "Done."}]},
        {"role": "assistant", "content": f"Here it is as {chosen[0]}."},
    ]


with tempfile.TemporaryDirectory() as folder:
    inbox = MemoryWriter(shutil.copy(Path(__file__).with_name("factfold.yaml"), folder)).inbox
    inbox.statement(USER, "tone", "brief", episode="sign-up form", wait=True)
    # Opened once: it moves to each new version by itself.
    store = FactStore(Path(folder) / "store")
    for number, request in enumerate(REQUESTS):
        memory = store.context(USER, request)
        # The block is logged too, so that a choice which came from memory does not confirm it.
        turn = [{"role": "system", "content": memory}, {"role": "user", "content": request}]
        answer = reply(memory, request)
        inbox.messages(USER, turn + answer, episode=f"chat-{number}", wait=True)
        print(f"{memory}\nuser:  {request}\nagent: {answer[-1]['content']}\n")
    print(store.context(USER))
